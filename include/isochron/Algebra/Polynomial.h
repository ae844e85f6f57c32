/// \file
/// Polynomials with integer coefficients in numbered variables.
#ifndef ISOCHRON_ALGEBRA_POLYNOMIAL_H
#define ISOCHRON_ALGEBRA_POLYNOMIAL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/ADT/SmallVector.h"
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace isochron {

/// A product of variables, in increasing order: x0 * x2^2 is {0, 2, 2}.
using Monomial = llvm::SmallVector<unsigned, 2>;

/// \p Dividend without the variables of \p Divisor, if it has them all.
std::optional<Monomial> divide(const Monomial &Dividend,
                               const Monomial &Divisor);

/// Number is DynamicAPInt, or int64_t, whose overflow shows in height().
template <typename Number> class BasicPolynomial {
public:
  /// By degree first, so that the last term leads.
  struct Order {
    bool operator()(const Monomial &A, const Monomial &B) const {
      return A.size() != B.size() ? A.size() < B.size() : A < B;
    }
  };
  using Terms = std::map<Monomial, Number, Order>;

  BasicPolynomial(int64_t Constant = 0) { add({}, Number(Constant)); }
  BasicPolynomial(const Monomial &M, const Number &Coefficient) {
    add(M, Coefficient);
  }
  static BasicPolynomial atom(unsigned Variable) {
    return {Monomial{Variable}, Number(1)};
  }

  /// No coefficient is zero.
  const Terms &terms() const { return Coefficients; }
  Number coefficient(const Monomial &M) const;
  Number constant() const { return coefficient({}); }
  bool isZero() const { return Coefficients.empty(); }
  bool isConstant() const { return isZero() || leader().empty(); }
  const Monomial &leader() const { return Coefficients.rbegin()->first; }
  /// The greatest common divisor of the coefficients.
  Number content() const;
  /// The largest magnitude of a coefficient, or the largest int64_t if one has
  /// overflowed on the way here.
  Number height() const;

  /// Divides each coefficient by one of their divisors.
  BasicPolynomial shrink(const Number &Divisor) const;
  /// Takes out the multiples of the leading term of \p Divisor, and returns the
  /// quotient.
  BasicPolynomial reduce(const BasicPolynomial &Divisor);

  BasicPolynomial &operator+=(const BasicPolynomial &Other);
  BasicPolynomial &operator-=(const BasicPolynomial &Other) {
    return *this += -Other;
  }
  BasicPolynomial operator-() const { return *this * -1; }
  BasicPolynomial operator*(const BasicPolynomial &Other) const;
  friend BasicPolynomial operator+(BasicPolynomial A,
                                   const BasicPolynomial &B) {
    return A += B;
  }
  friend BasicPolynomial operator-(BasicPolynomial A,
                                   const BasicPolynomial &B) {
    return A -= B;
  }
  bool operator==(const BasicPolynomial &Other) const {
    return Coefficients == Other.Coefficients;
  }
  bool operator!=(const BasicPolynomial &Other) const {
    return !(*this == Other);
  }
  bool operator<(const BasicPolynomial &Other) const {
    return Coefficients < Other.Coefficients;
  }

private:
  void add(const Monomial &M, const Number &Coefficient);

  Terms Coefficients;
  bool HasOverflowed = false;
};

using BigInt = llvm::DynamicAPInt;
using ExactPolynomial = BasicPolynomial<BigInt>;
extern template class BasicPolynomial<int64_t>;
extern template class BasicPolynomial<BigInt>;

inline ExactPolynomial constantPolynomial(const BigInt &Value) {
  return {Monomial(), Value};
}

/// Zero for a constant.
unsigned totalDegree(const ExactPolynomial &P);
unsigned degreeIn(const ExactPolynomial &P, unsigned Variable);
/// The variables that occur, in increasing order.
llvm::SmallVector<unsigned> variablesOf(const ExactPolynomial &P);

/// The factor of each power of \p Variable, from the zeroth to the highest.
std::vector<ExactPolynomial> coefficientsIn(const ExactPolynomial &P,
                                            unsigned Variable);
ExactPolynomial power(const ExactPolynomial &Base, unsigned Exponent);
ExactPolynomial derivative(const ExactPolynomial &P, unsigned Variable);

/// \p P at \p Variable = \p Numerator / \p Denominator, times the denominator
/// to the power of its degree in the variable.
ExactPolynomial substitute(const ExactPolynomial &P, unsigned Variable,
                           const ExactPolynomial &Numerator,
                           const ExactPolynomial &Denominator = 1);
/// Replaces each variable V by Numbers[V].
ExactPolynomial renumber(const ExactPolynomial &P,
                         llvm::ArrayRef<unsigned> Numbers);
BigInt evaluate(const ExactPolynomial &P, llvm::ArrayRef<BigInt> Values);

/// \p P over its content, so with the same signs.
ExactPolynomial primitivePart(const ExactPolynomial &P);

/// Such as "3*x*x - y + 1", which C reads too.
std::string format(const ExactPolynomial &P, llvm::ArrayRef<std::string> Names);

} // namespace isochron

#endif
