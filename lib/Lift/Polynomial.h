/// \file
/// Polynomials with 64-bit coefficients over numbered atoms.
#ifndef ISOCHRON_LIFT_POLYNOMIAL_H
#define ISOCHRON_LIFT_POLYNOMIAL_H

#include "llvm/ADT/SmallVector.h"
#include <cstdint>
#include <map>
#include <optional>

namespace isochron::lift {

/// A product of atoms, in increasing order.
using Monomial = llvm::SmallVector<unsigned, 2>;

/// \p Dividend without the atoms of \p Divisor, if it has them all.
std::optional<Monomial> divide(const Monomial &Dividend,
                               const Monomial &Divisor);

class Polynomial {
public:
  /// By degree first, so that the last term leads.
  struct Order {
    bool operator()(const Monomial &A, const Monomial &B) const {
      return A.size() != B.size() ? A.size() < B.size() : A < B;
    }
  };
  using Terms = std::map<Monomial, int64_t, Order>;

  Polynomial(int64_t Constant = 0) { add({}, Constant); }
  Polynomial(const Monomial &M, int64_t Coefficient) { add(M, Coefficient); }
  static Polynomial atom(unsigned Atom) { return {Monomial{Atom}, 1}; }

  /// No coefficient is zero.
  const Terms &terms() const { return Coefficients; }
  int64_t coefficient(const Monomial &M) const;
  int64_t constant() const { return coefficient({}); }
  bool isZero() const { return Coefficients.empty(); }
  bool isConstant() const { return isZero() || leader().empty(); }
  const Monomial &leader() const { return Coefficients.rbegin()->first; }
  /// The greatest common divisor of the coefficients.
  int64_t content() const;
  /// The largest magnitude of a coefficient, or the largest int64_t if one has
  /// overflowed on the way here.
  int64_t height() const;

  /// Divides each coefficient by one of their divisors.
  Polynomial shrink(int64_t Divisor) const;
  /// Takes out the multiples of the leading term of \p Divisor, and returns the
  /// quotient.
  Polynomial reduce(const Polynomial &Divisor);

  Polynomial &operator+=(const Polynomial &Other);
  Polynomial &operator-=(const Polynomial &Other) { return *this += -Other; }
  Polynomial operator-() const { return *this * -1; }
  Polynomial operator*(const Polynomial &Other) const;
  friend Polynomial operator+(Polynomial A, const Polynomial &B) {
    return A += B;
  }
  friend Polynomial operator-(Polynomial A, const Polynomial &B) {
    return A -= B;
  }
  bool operator==(const Polynomial &Other) const {
    return Coefficients == Other.Coefficients;
  }
  bool operator!=(const Polynomial &Other) const { return !(*this == Other); }
  bool operator<(const Polynomial &Other) const {
    return Coefficients < Other.Coefficients;
  }

private:
  void add(const Monomial &M, int64_t Coefficient);

  Terms Coefficients;
  bool HasOverflowed = false;
};

} // namespace isochron::lift

#endif
