/// \file
/// Runs an algorithm for numbers on polynomials in parameters. Where it asks
/// for a sign that the parameters decide, it is run once for each answer that a
/// cylindrical decomposition cannot rule out.
#ifndef ISOCHRON_NONLINEAR_CASES_H
#define ISOCHRON_NONLINEAR_CASES_H

#include "isochron/Algebra/Allowance.h"
#include "isochron/Algebra/SignFormula.h"

namespace isochron {

class SignOracle {
public:
  SignOracle(SignFormula Context, Allowance &Work)
      : Work(Work), Context(std::move(Context)) {}

  int sign(const ExactPolynomial &P);
  bool isNegative(const ExactPolynomial &P);
  /// Whether \p Claim follows from the answers so far. It makes no new case.
  bool proves(const SignFormula &Claim);
  /// If so, the answers may contradict each other and the result is dropped.
  bool isAbandoned() const { return IsEmpty || Work.isSpent(); }

  /// Calls \p Algorithm, which must depend on nothing but this oracle's
  /// answers, until all cases are done. \p Keep follows each run that counts,
  /// with a condition on the parameters. Within the context, these conditions
  /// are disjoint and cover all integers.
  llvm::Error forEachCase(llvm::function_ref<void()> Algorithm,
                          llvm::function_ref<void(const SignFormula &)> Keep);

  Allowance &Work;

private:
  unsigned choose(llvm::ArrayRef<SignFormula> Options);
  bool allows(llvm::ArrayRef<SignFormula> Known, const SignFormula &F);
  SignFormula describeCase();

  SignFormula Context;
  /// For each question so far, the options that are left. The last is taken.
  std::vector<llvm::SmallVector<unsigned, 3>> Pending;
  /// Whether each question had several possible answers.
  std::vector<bool> Splits;
  unsigned Asked = 0;
  std::vector<SignFormula> Assumed;
  bool IsEmpty = false;
};

template <typename Result> struct Case {
  SignFormula Condition;
  Result Value;
};

template <typename Algorithm>
auto splitIntoCases(const SignFormula &Context, Allowance &Work,
                    Algorithm Run) {
  SignOracle Signs(Context, Work);
  using Result = decltype(Run(Signs));
  using Cases = std::vector<Case<Result>>;
  Result Latest;
  Cases All;
  llvm::Error Failure = Signs.forEachCase([&] { Latest = Run(Signs); },
                                          [&](const SignFormula &Condition) {
                                            All.push_back({Condition, Latest});
                                          });
  return Failure ? llvm::Expected<Cases>(std::move(Failure)) : std::move(All);
}

} // namespace isochron

#endif
