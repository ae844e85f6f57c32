#include "Projection.h"
#include "isochron/Algebra/Resultant.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace isochron {

namespace {

class Projector {
public:
  Projector(unsigned Variables, Allowance &Work)
      : Levels(Variables), Work(Work) {}

  void add(const ExactPolynomial &P);
  void eliminate(unsigned Variable);

  std::vector<std::vector<ExactPolynomial>> Levels;

private:
  void addSquareFree(const ExactPolynomial &P, unsigned Variable);
  void addSubresultants(const ExactPolynomial &A, const ExactPolynomial &B,
                        unsigned Variable);

  Allowance &Work;
};

} // namespace

/// Splits \p P and the polynomials already there until they are coprime.
void Projector::addSquareFree(const ExactPolynomial &P, unsigned Variable) {
  ExactPolynomial Rest = P;
  std::vector<ExactPolynomial> Basis;
  auto Keep = [&](const ExactPolynomial &Factor) {
    if (!Factor.isConstant())
      Basis.push_back(commonDivisor(Factor, 0, Work));
  };
  for (ExactPolynomial &Old : Levels[Variable]) {
    ExactPolynomial Common = commonDivisor(Old, Rest, Work);
    Rest = Rest.reduce(Common);
    Keep(Old.reduce(Common));
    Keep(Common);
  }
  Keep(Rest);
  Levels[Variable] = std::move(Basis);
}

void Projector::add(const ExactPolynomial &P) {
  if (P.isConstant() || Work.isSpent())
    return;
  unsigned Variable = variablesOf(P).back();
  ExactPolynomial Content = contentIn(P, Variable, Work);
  ExactPolynomial Rest = primitivePart(P).reduce(Content);
  ExactPolynomial Repeated =
      commonDivisor(Rest, derivative(Rest, Variable), Work);
  addSquareFree(Rest.reduce(Repeated), Variable);
  add(Content);
  add(Repeated);
}

/// Whether the signs of what comes after \p P cannot matter: either it never
/// vanishes, or it does so at single points, above which nothing can vary.
static bool isLastNeeded(const ExactPolynomial &P, unsigned Variable) {
  return !P.isZero() && (P.isConstant() || Variable == 1);
}

void Projector::addSubresultants(const ExactPolynomial &A,
                                 const ExactPolynomial &B, unsigned Variable) {
  unsigned Count = std::min(degreeIn(A, Variable), degreeIn(B, Variable));
  for (unsigned Index = 0; Index < Count; ++Index) {
    ExactPolynomial Next = subresultant(A, B, Variable, Index, Work);
    add(Next);
    if (isLastNeeded(Next, Variable))
      return;
  }
}

void Projector::eliminate(unsigned Variable) {
  ArrayRef<ExactPolynomial> Cutters = Levels[Variable];
  for (auto [Position, Whole] : enumerate(Cutters))
    for (ExactPolynomial Rest = Whole; !Rest.isZero() && Work.spend(1);) {
      std::vector<ExactPolynomial> Factors = coefficientsIn(Rest, Variable);
      add(Factors.back());
      addSubresultants(Rest, derivative(Rest, Variable), Variable);
      for (const ExactPolynomial &Other : Cutters.drop_front(Position + 1))
        addSubresultants(Rest, Other, Variable);
      if (isLastNeeded(Factors.back(), Variable))
        break;
      Rest -= Factors.back() *
              power(ExactPolynomial::atom(Variable), Factors.size() - 1);
    }
}

std::vector<std::vector<ExactPolynomial>>
project(ArrayRef<ExactPolynomial> Inputs, unsigned Variables, Allowance &Work) {
  Projector Sets(Variables, Work);
  for (const ExactPolynomial &P : Inputs)
    Sets.add(P);
  while (Variables-- > 1)
    Sets.eliminate(Variables);
  return std::move(Sets.Levels);
}

} // namespace isochron
