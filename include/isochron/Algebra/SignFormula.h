/// \file
/// Conditions on the signs of polynomials.
#ifndef ISOCHRON_ALGEBRA_SIGNFORMULA_H
#define ISOCHRON_ALGEBRA_SIGNFORMULA_H

#include "isochron/Algebra/Polynomial.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace isochron {

/// By default, true: a conjunction of nothing.
struct SignFormula {
  enum Shape : uint8_t { And, Or, NonNegative, Zero };
  Shape Kind = And;
  std::vector<SignFormula> Parts;
  ExactPolynomial Tested;

  static SignFormula nonNegative(ExactPolynomial P) {
    return {NonNegative, {}, std::move(P)};
  }
  static SignFormula zero(ExactPolynomial P) {
    return {Zero, {}, std::move(P)};
  }
  bool isLeaf() const { return Kind == NonNegative || Kind == Zero; }

  /// Holds at the integer points at which this does not.
  SignFormula complement() const;
  void forEachLeaf(llvm::function_ref<void(SignFormula &)> Visit);

  /// The truth, if the signs that are known settle it.
  using Signs = llvm::function_ref<std::optional<int>(const ExactPolynomial &)>;
  std::optional<bool> decide(Signs SignOf) const;
  bool holdsAt(llvm::ArrayRef<BigInt> Values) const;

  /// The polynomials that are all non-negative where this holds, unless it has
  /// a disjunction.
  std::optional<std::vector<ExactPolynomial>> inequalities() const;
};

inline int signOf(const BigInt &Value) {
  return Value < 0 ? -1 : static_cast<int>(Value > 0);
}

/// Such as "n >= 1 && (m == 0 || m >= n)", which C reads too.
std::string format(const SignFormula &F, llvm::ArrayRef<std::string> Names);

} // namespace isochron

#endif
