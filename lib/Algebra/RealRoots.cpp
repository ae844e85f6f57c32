#include "isochron/Algebra/RealRoots.h"
#include "isochron/Algebra/Resultant.h"
#include "isochron/Algebra/SignFormula.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace isochron {

/// How often intervals are halved before the exact test of a sign.
constexpr unsigned Refinements = 4;
/// What a product of fractions costs, in operations on terms.
constexpr unsigned FractionCost = 4;

static Rational whole(const BigInt &Value) { return {Value, BigInt(1)}; }

static ExactPolynomial fix(const ExactPolynomial &P, unsigned Variable,
                           const Rational &Value, Allowance &Work) {
  ExactPolynomial Top = constantPolynomial(Value.numerator());
  if (!Work.spend(Allowance::weigh(P) * Allowance::weigh(Top) * 2))
    return 0;
  return substitute(P, Variable, Top, constantPolynomial(Value.denominator()));
}

/// A positive multiple of \p P, in value, in which the variables below \p Level
/// are of low degree.
ExactPolynomial RealPoint::simplify(ExactPolynomial P, unsigned Level) {
  while (Level-- != 0) {
    const RealNumber &X = Coordinates[Level];
    if (degreeIn(P, Level) == 0)
      continue;
    if (X.isRational())
      P = fix(P, Level, X.Low, Work);
    else if (coefficientsIn(X.Defining, Level).back().isConstant())
      P = remainder(P, X.Defining, Level);
  }
  return primitivePart(P);
}

ExactPolynomial RealPoint::trim(const ExactPolynomial &P, unsigned Level) {
  ExactPolynomial Rest = P;
  std::vector<ExactPolynomial> Factors = coefficientsIn(P, Level);
  for (; !Factors.empty() && sign(Factors.back()) == 0; Factors.pop_back())
    Rest -= Factors.back() *
            power(ExactPolynomial::atom(Level), Factors.size() - 1);
  return Rest;
}

int RealPoint::signAt(const ExactPolynomial &P, unsigned Level,
                      const Rational &Value) {
  return sign(fix(P, Level, Value, Work));
}

/// Zero if the range of \p P over the coordinates' intervals holds zero.
int RealPoint::signByIntervals(const ExactPolynomial &P) {
  Work.spend(Allowance::weigh(P) * totalDegree(P) * 4 * FractionCost);
  Rational Least, Most;
  for (const auto &[M, Scale] : P.terms()) {
    Rational Low = whole(Scale), High = Low;
    for (unsigned Variable : M) {
      const RealNumber &X = Coordinates[Variable];
      std::tie(Low, High) =
          std::minmax({Low * X.Low, Low * X.High, High * X.Low, High * X.High});
    }
    Least = Least + Low;
    Most = Most + High;
  }
  return Least.sign() == Most.sign() ? Least.sign() : 0;
}

void RealPoint::refine(RealNumber &X, unsigned Level) {
  if (X.isRational())
    return;
  Rational Middle = (X.Low + X.High) / 2;
  int Sign = signAt(X.Defining, Level, Middle);
  if (Sign == 0)
    X = Middle;
  else
    (Sign == X.SignAtLow ? X.Low : X.High) = Middle;
}

/// A positive multiple of the remainder. \p B is trimmed.
ExactPolynomial RealPoint::remainder(const ExactPolynomial &A,
                                     const ExactPolynomial &B, unsigned Level) {
  PseudoDivision Result = pseudoDivide(A, B, Level, Work);
  bool IsTurned =
      Result.Steps % 2 != 0 && sign(coefficientsIn(B, Level).back()) < 0;
  return IsTurned ? -Result.Remainder : Result.Remainder;
}

/// From a to b, the variations of the chain fall by the sum of the signs of
/// \p Weight at the roots of \p P between them.
RealPoint::Chain RealPoint::sturmChain(const ExactPolynomial &P,
                                       const ExactPolynomial &Weight,
                                       unsigned Level) {
  Chain Sturm{P};
  ExactPolynomial Next =
      remainder(Work.multiply(derivative(P, Level), Weight), P, Level);
  while (!(Next = trim(simplify(Next, Level), Level)).isZero()) {
    Sturm.push_back(Next);
    Next = -remainder(Sturm[Sturm.size() - 2], Next, Level);
  }
  return Sturm;
}

int RealPoint::variations(const Chain &Sturm, unsigned Level,
                          const Rational &Value) {
  int Count = 0, Last = 0;
  for (const ExactPolynomial &P : Sturm)
    if (int Sign = signAt(P, Level, Value))
      Count += std::exchange(Last, Sign) == -Sign;
  return Count;
}

int RealPoint::sign(const ExactPolynomial &P) {
  if (P.isConstant())
    return signOf(P.constant());
  if (!Work.spend(1))
    return 0;
  ExactPolynomial Simple = simplify(P, variablesOf(P).back() + 1);
  for (unsigned Round = 0; Round < Refinements; ++Round) {
    if (Simple.isConstant())
      return signOf(Simple.constant());
    if (int Sign = signByIntervals(Simple))
      return Sign;
    for (unsigned Variable : variablesOf(Simple))
      refine(Coordinates[Variable], Variable);
  }
  unsigned Level = variablesOf(Simple).back();
  const RealNumber &X = Coordinates[Level];
  if (X.isRational())
    return signAt(Simple, Level, X.Low);
  Chain Sturm = sturmChain(X.Defining, Simple, Level);
  return variations(Sturm, Level, X.Low) - variations(Sturm, Level, X.High);
}

/// The variations at minus infinity, less those at infinity.
int RealPoint::countRoots(const Chain &Sturm) {
  int Count = 0;
  for (auto [A, B] : zip(Sturm, drop_begin(Sturm)))
    if ((degreeIn(A, size()) + degreeIn(B, size())) % 2 != 0)
      Count += sign(coefficientsIn(A, size()).back()) *
               sign(coefficientsIn(B, size()).back());
  return Count;
}

/// Appends the roots above \p Low and up to \p High.
void RealPoint::isolate(const Chain &Sturm, const Rational &Low,
                        const Rational &High, int AtLow, int AtHigh,
                        std::vector<RealNumber> &Roots) {
  if (AtLow <= AtHigh || Work.isSpent())
    return;
  if (AtLow - AtHigh == 1) {
    RealNumber X = High;
    if (signAt(Sturm.front(), size(), High) == 0)
      return Roots.push_back(X);
    X.Low = Low;
    X.Defining = Sturm.front();
    X.SignAtLow = signAt(X.Defining, size(), Low);
    if (X.SignAtLow != 0) {
      while (X.ceil() - X.floor() > 1)
        refine(X, size());
      return Roots.push_back(X);
    }
  }
  Rational Middle = (Low + High) / 2;
  int AtMiddle = variations(Sturm, size(), Middle);
  isolate(Sturm, Low, Middle, AtLow, AtMiddle, Roots);
  isolate(Sturm, Middle, High, AtMiddle, AtHigh, Roots);
}

std::vector<RealNumber> RealPoint::roots(const ExactPolynomial &P) {
  unsigned Level = size();
  ExactPolynomial Simple = trim(simplify(P, Level));
  if (degreeIn(Simple, Level) == 0)
    return {};
  if (totalDegree(Simple) == 1 && variablesOf(Simple).size() == 1)
    return {Rational(-Simple.constant(), Simple.coefficient({Level}))};
  Chain Sturm = sturmChain(Simple, 1, Level);
  if (degreeIn(Sturm.back(), Level) != 0 && !Work.isSpent())
    return roots(pseudoDivide(Simple, Sturm.back(), Level, Work).Quotient);

  // Halving from a power of two meets every integer root.
  std::vector<RealNumber> Roots;
  int Count = countRoots(Sturm);
  for (Rational Bound = 2; Count != 0 && Work.spend(1); Bound = Bound * 4) {
    int AtLow = variations(Sturm, Level, -Bound);
    int AtHigh = variations(Sturm, Level, Bound);
    if (AtLow - AtHigh == Count) {
      isolate(Sturm, -Bound, Bound, AtLow, AtHigh, Roots);
      break;
    }
  }
  return Roots;
}

int RealPoint::compare(RealNumber &A, RealNumber &B) {
  if (B.isRational() && !A.isRational())
    return -compare(B, A);
  std::optional<bool> IsRootOfB;
  while (Work.spend(FractionCost)) {
    if (A.isRational() && B.isRational())
      return (A.Low - B.Low).sign();
    if (!(B.Low < A.High))
      return -1;
    if (!(A.Low < B.High))
      return 1;
    if (!IsRootOfB) {
      push(A);
      IsRootOfB = sign(B.Defining) == 0;
      pop();
    }
    if (*IsRootOfB && !(A.Low < B.Low) && !(B.High < A.High))
      break;
    refine(A, size());
    if (!*IsRootOfB)
      refine(B, size());
  }
  return 0;
}

Rational RealPoint::between(RealNumber &A, RealNumber &B) {
  if (A.floor() + 1 < B.ceil())
    return whole(std::clamp(BigInt(0), A.floor() + 1, B.ceil() - 1));
  while (!(A.High < B.Low) && Work.spend(FractionCost)) {
    refine(A, size());
    refine(B, size());
  }
  // A short fraction keeps the numbers above it short.
  Rational Middle = (A.High + B.Low) / 2;
  for (BigInt Scale(2); Work.spend(FractionCost); Scale *= 2) {
    Rational Near(floorDiv(Middle.numerator() * Scale, Middle.denominator()),
                  Scale);
    if (A.High < Near)
      return Near;
  }
  return Middle;
}

} // namespace isochron
