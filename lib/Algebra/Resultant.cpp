#include "isochron/Algebra/Resultant.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace isochron {

PseudoDivision pseudoDivide(const ExactPolynomial &Dividend,
                            const ExactPolynomial &Divisor, unsigned Variable,
                            Allowance &Work) {
  std::vector<ExactPolynomial> Bottom = coefficientsIn(Divisor, Variable);
  PseudoDivision Result{0, Dividend};
  while (!Result.Remainder.isZero()) {
    std::vector<ExactPolynomial> Top =
        coefficientsIn(Result.Remainder, Variable);
    if (Top.size() < Bottom.size())
      break;
    ExactPolynomial Term = Top.back() * power(ExactPolynomial::atom(Variable),
                                              Top.size() - Bottom.size());
    Result.Quotient = Work.multiply(Result.Quotient, Bottom.back()) + Term;
    Result.Remainder = Work.multiply(Result.Remainder, Bottom.back()) -
                       Work.multiply(Term, Divisor);
    ++Result.Steps;
  }
  return Result;
}

std::optional<ExactPolynomial> divideExactly(ExactPolynomial Dividend,
                                             const ExactPolynomial &Divisor) {
  if (Divisor.isZero())
    return std::nullopt;
  ExactPolynomial Quotient = Dividend.reduce(Divisor);
  return Dividend.isZero() ? std::optional(Quotient) : std::nullopt;
}

ExactPolynomial contentIn(const ExactPolynomial &P, unsigned Variable,
                          Allowance &Work) {
  ExactPolynomial Common;
  std::vector<ExactPolynomial> Factors = coefficientsIn(P, Variable);
  for (const ExactPolynomial &Factor : reverse(Factors))
    Common = commonDivisor(Common, Factor, Work);
  return Common;
}

/// Euclid's algorithm in the last variable, on primitive remainders.
ExactPolynomial commonDivisor(const ExactPolynomial &A,
                              const ExactPolynomial &B, Allowance &Work) {
  if (A.isZero() || B.isZero()) {
    ExactPolynomial P = primitivePart(A + B);
    return !P.isZero() && P.coefficient(P.leader()) < 0 ? -P : P;
  }
  if (A.isConstant() || B.isConstant() || !Work.spend(1))
    return 1;
  unsigned Variable = std::max(variablesOf(A).back(), variablesOf(B).back());
  auto Reduce = [&](const ExactPolynomial &P, const ExactPolynomial &Content) {
    return primitivePart(divideExactly(P, Content).value_or(0));
  };
  ExactPolynomial OfA = contentIn(A, Variable, Work);
  ExactPolynomial OfB = contentIn(B, Variable, Work);
  ExactPolynomial Left = Reduce(A, OfA), Right = Reduce(B, OfB);
  while (!Right.isZero() && !Work.isSpent()) {
    ExactPolynomial Rest = pseudoDivide(Left, Right, Variable, Work).Remainder;
    Left = std::exchange(Right, Reduce(Rest, contentIn(Rest, Variable, Work)));
  }
  ExactPolynomial Common = Left * commonDivisor(OfA, OfB, Work);
  return Work.isSpent() ? 1 : commonDivisor(Common, 0, Work);
}

using Matrix = std::vector<std::vector<ExactPolynomial>>;

/// Bareiss's elimination, whose divisions are exact.
static ExactPolynomial determinant(Matrix Rows, Allowance &Work) {
  ExactPolynomial Previous = 1;
  int Sign = 1;
  for (size_t K = 0; K < Rows.size(); ++K) {
    auto Pivot = find_if(drop_begin(Rows, K),
                         [&](const auto &Row) { return !Row[K].isZero(); });
    if (Pivot == Rows.end() || Work.isSpent())
      return 0;
    if (&*Pivot != &Rows[K]) {
      std::swap(*Pivot, Rows[K]);
      Sign = -Sign;
    }
    for (size_t I = K + 1; I < Rows.size(); ++I)
      for (size_t J = K + 1; J < Rows.size(); ++J)
        Rows[I][J] = (Work.multiply(Rows[I][J], Rows[K][K]) -
                      Work.multiply(Rows[I][K], Rows[K][J]))
                         .reduce(Previous);
    Previous = Rows[K][K];
  }
  return Previous * Sign;
}

ExactPolynomial subresultant(const ExactPolynomial &A, const ExactPolynomial &B,
                             unsigned Variable, unsigned Index,
                             Allowance &Work) {
  size_t Size = degreeIn(A, Variable) + degreeIn(B, Variable) - 2 * Index;
  Matrix Sylvester;
  for (auto [P, Other] : {std::pair(&A, &B), std::pair(&B, &A)}) {
    std::vector<ExactPolynomial> Factors = coefficientsIn(*P, Variable);
    for (unsigned Shift = 0; Shift + Index < degreeIn(*Other, Variable);
         ++Shift) {
      std::vector<ExactPolynomial> &Row = Sylvester.emplace_back(Shift);
      append_range(Row, reverse(Factors));
      Row.resize(Size);
    }
  }
  return determinant(std::move(Sylvester), Work);
}

} // namespace isochron
