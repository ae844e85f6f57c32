#include "isochron/Algebra/Resultant.h"
#include "isochron/Nonlinear/Elimination.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace isochron {

bool ParametricSystem::isLinear(const ExactPolynomial &P) const {
  return all_of(make_first_range(P.terms()), [&](const Monomial &M) {
    return M.size() < 2 || M[M.size() - 2] < Parameters;
  });
}

std::vector<ExactPolynomial>
ParametricSystem::rowOf(const ExactPolynomial &P) const {
  std::vector<ExactPolynomial> Row(Unknowns + 1);
  for (const auto &[M, Scale] : P.terms()) {
    if (M.empty() || M.back() < Parameters)
      Row.back() += ExactPolynomial(M, Scale);
    else
      Row[M.back() - Parameters] += {Monomial(drop_end(M)), Scale};
  }
  return Row;
}

namespace {

class Eliminator {
public:
  Eliminator(const ParametricSystem &System, SignOracle &Signs)
      : System(System), Signs(Signs), Work(Signs.Work) {}
  ScanTree run();

private:
  ExactPolynomial divideByStep(const ExactPolynomial &P);
  void add(const ExactPolynomial &Inequality);
  ScanNode eliminate(unsigned Variable);

  const ParametricSystem &System;
  SignOracle &Signs;
  Allowance &Work;
  std::vector<ExactPolynomial> Left;
};

} // namespace

/// Divides by the common factor of the unknowns' coefficients, if the rest can
/// be rounded down: n*t + n - 1 becomes t.
ExactPolynomial Eliminator::divideByStep(const ExactPolynomial &P) {
  std::vector<ExactPolynomial> Row = System.rowOf(P);
  ExactPolynomial Step;
  for (const ExactPolynomial &Entry : drop_end(Row))
    Step = commonDivisor(Step, Entry, Work);
  if (Step.isConstant())
    return P;
  if (Signs.isNegative(Step))
    Step = -Step;
  ExactPolynomial Rest = P, Quotient = Rest.reduce(Step);
  for (int Borrowed : {0, 1}) {
    ExactPolynomial Remainder = Rest + Step * Borrowed;
    if (Signs.proves({SignFormula::And,
                      {SignFormula::nonNegative(Remainder),
                       SignFormula::nonNegative(Step - Remainder - 1)}}))
      return Quotient - Borrowed;
  }
  return P;
}

/// An inequality with the same integer solutions and smaller coefficients.
static ExactPolynomial tighten(const ExactPolynomial &P) {
  ExactPolynomial Varying = P - constantPolynomial(P.constant());
  if (Varying.isZero())
    return P;
  return primitivePart(Varying) +
         constantPolynomial(floorDiv(P.constant(), Varying.content()));
}

void Eliminator::add(const ExactPolynomial &Inequality) {
  ExactPolynomial P = tighten(divideByStep(Inequality));
  auto IsAtLeast = [&](const ExactPolynomial &A, const ExactPolynomial &B) {
    ExactPolynomial Gap = A - B;
    if (Gap.isConstant())
      return Gap.constant() >= 0;
    return Work.spend(Gap.terms().size()) &&
           variablesOf(Gap).back() < System.Parameters &&
           Signs.proves(SignFormula::nonNegative(Gap));
  };
  if (IsAtLeast(P, 0) ||
      any_of(Left, [&](const auto &Old) { return IsAtLeast(P, Old); }))
    return;
  erase_if(Left, [&](const auto &Old) { return IsAtLeast(Old, P); });
  Left.push_back(P);
}

ScanNode Eliminator::eliminate(unsigned Variable) {
  ScanNode Loop{ScanNode::Loop, Variable};
  for (const ExactPolynomial &P : std::exchange(Left, {})) {
    std::vector<ExactPolynomial> Factors = coefficientsIn(P, Variable);
    int Sign = Factors.size() == 1 ? 0 : Signs.sign(Factors[1]);
    if (Sign == 0)
      add(Factors[0]);
    else
      (Sign > 0 ? Loop.Lower : Loop.Upper).push_back({P});
  }
  for (const RootBound &Lower : Loop.Lower)
    for (const RootBound &Upper : Loop.Upper)
      if (!Signs.isAbandoned())
        add(subresultant(Lower.Of, Upper.Of, Variable, 0, Work));
  return Loop;
}

ScanTree Eliminator::run() {
  for (const ExactPolynomial &P : System.Inequalities)
    add(P);
  ScanNode Nest{ScanNode::Statements};
  Nest.Members = 1;
  auto Enclose = [&](ScanNode Outer) {
    Outer.Body.push_back(std::move(Nest));
    Nest = std::move(Outer);
  };
  for (unsigned Unknown = System.Unknowns; Unknown-- != 0;)
    Enclose(eliminate(System.Parameters + Unknown));
  Enclose({ScanNode::Test});
  for (const ExactPolynomial &P : Left)
    Nest.Guard.Parts.push_back(SignFormula::nonNegative(P));
  return Signs.proves(Nest.Guard.complement()) ? ScanTree() : ScanTree{Nest};
}

Expected<ScanTree> scanByElimination(const ParametricSystem &System,
                                     const SignFormula &Context,
                                     Allowance &Work) {
  auto Cases = splitIntoCases(Context, Work, [&](SignOracle &Signs) {
    return Eliminator(System, Signs).run();
  });
  if (!Cases)
    return Cases.takeError();
  ScanTree Tree;
  for (Case<ScanTree> &C : *Cases)
    for (ScanNode &Test : C.Value) {
      append_range(Test.Guard.Parts, C.Condition.Parts);
      Tree.push_back(std::move(Test));
    }
  if (Error E = checkBounded(Tree, System.Parameters))
    return E;
  return Tree;
}

} // namespace isochron
