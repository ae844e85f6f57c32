/// \file
/// Fractions of any size.
#ifndef ISOCHRON_SOLVER_RATIONAL_H
#define ISOCHRON_SOLVER_RATIONAL_H

#include "llvm/ADT/DynamicAPInt.h"

namespace isochron {

class Rational {
public:
  Rational(int64_t Value = 0) : Top(Value), Bottom(1) {}
  /// \p Denominator must not be zero.
  Rational(const llvm::DynamicAPInt &Numerator,
           const llvm::DynamicAPInt &Denominator) {
    llvm::DynamicAPInt Common = gcd(abs(Numerator), abs(Denominator));
    if (Denominator < 0)
      Common = -Common;
    Top = Numerator / Common;
    Bottom = Denominator / Common;
  }

  const llvm::DynamicAPInt &numerator() const { return Top; }
  /// Positive, and coprime to the numerator.
  const llvm::DynamicAPInt &denominator() const { return Bottom; }
  int sign() const { return Top < 0 ? -1 : static_cast<int>(Top > 0); }
  Rational magnitude() const { return sign() < 0 ? -*this : *this; }

  Rational operator-() const { return {-Top, Bottom}; }
  friend Rational operator+(const Rational &A, const Rational &B) {
    return {A.Top * B.Bottom + B.Top * A.Bottom, A.Bottom * B.Bottom};
  }
  friend Rational operator-(const Rational &A, const Rational &B) {
    return A + -B;
  }
  friend Rational operator*(const Rational &A, const Rational &B) {
    return {A.Top * B.Top, A.Bottom * B.Bottom};
  }
  friend Rational operator/(const Rational &A, const Rational &B) {
    return {A.Top * B.Bottom, A.Bottom * B.Top};
  }
  friend bool operator==(const Rational &A, const Rational &B) {
    return A.Top == B.Top && A.Bottom == B.Bottom;
  }
  friend bool operator<(const Rational &A, const Rational &B) {
    return A.Top * B.Bottom < B.Top * A.Bottom;
  }

private:
  llvm::DynamicAPInt Top, Bottom;
};

} // namespace isochron

#endif
