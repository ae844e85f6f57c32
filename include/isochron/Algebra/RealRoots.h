/// \file
/// Points with real algebraic coordinates, and the real roots of polynomials
/// above them. Nothing is rounded: roots are counted by Sturm's theorem, and a
/// sign that intervals do not settle comes from Tarski's.
#ifndef ISOCHRON_ALGEBRA_REALROOTS_H
#define ISOCHRON_ALGEBRA_REALROOTS_H

#include "isochron/Algebra/Allowance.h"
#include "isochron/Solver/Rational.h"

namespace isochron {

/// A value of one variable, given those of the variables before it.
struct RealNumber {
  RealNumber(const Rational &Value = 0) : Low(Value), High(Value) {}

  bool isRational() const { return Low == High; }
  BigInt floor() const { return floorDiv(Low.numerator(), Low.denominator()); }
  BigInt ceil() const { return ceilDiv(High.numerator(), High.denominator()); }

  /// Unless they are equal, the number is the only root of Defining between
  /// these, and a simple one. They are no roots, and no integer is between
  /// them.
  Rational Low, High;
  ExactPolynomial Defining;
  int SignAtLow = 0;
};

/// Values of the first size() variables. Below, "next" is the one after them.
class RealPoint {
public:
  explicit RealPoint(Allowance &Work) : Work(Work) {}

  unsigned size() const { return Coordinates.size(); }
  void push(const RealNumber &Next) { Coordinates.push_back(Next); }
  void pop() { Coordinates.pop_back(); }

  int sign(const ExactPolynomial &P);
  /// \p P without the leading powers of the next variable that vanish here.
  ExactPolynomial trim(const ExactPolynomial &P) { return trim(P, size()); }
  /// The distinct roots in the next variable, in increasing order. A polynomial
  /// that vanishes everywhere has none.
  std::vector<RealNumber> roots(const ExactPolynomial &P);

  /// The sign of \p A - \p B, two values of the next variable.
  int compare(RealNumber &A, RealNumber &B);
  /// A number above \p A and below \p B; an integer if there is one.
  Rational between(RealNumber &A, RealNumber &B);

private:
  using Chain = std::vector<ExactPolynomial>;

  ExactPolynomial simplify(ExactPolynomial P, unsigned Level);
  ExactPolynomial trim(const ExactPolynomial &P, unsigned Level);
  int signAt(const ExactPolynomial &P, unsigned Level, const Rational &Value);
  int signByIntervals(const ExactPolynomial &P);
  void refine(RealNumber &X, unsigned Level);
  ExactPolynomial remainder(const ExactPolynomial &A, const ExactPolynomial &B,
                            unsigned Level);
  Chain sturmChain(const ExactPolynomial &P, const ExactPolynomial &Weight,
                   unsigned Level);
  int variations(const Chain &Sturm, unsigned Level, const Rational &Value);
  int countRoots(const Chain &Sturm);
  void isolate(const Chain &Sturm, const Rational &Low, const Rational &High,
               int AtLow, int AtHigh, std::vector<RealNumber> &Roots);

  Allowance &Work;
  std::vector<RealNumber> Coordinates;
};

} // namespace isochron

#endif
