/// \file
/// Polynomials in one integer X whose coefficients are periodic in X, after
/// Größlinger, "The Challenges of Non-linear Parameters and Variables in
/// Automatic Loop Parallelisation".
///
/// The periodic number [2, 1] is 2 for even X and 1 for odd X. A
/// quasi-polynomial is entire if all its values are integers, as are those of
/// [3/2, 1/2] * X + [1, 1/2]. Unlike polynomials over the integers, these have
/// division with remainder, and so a GCD and an echelon form that are right at
/// each X: gcd(2, X) = [2, 1].
#ifndef ISOCHRON_ALGEBRA_QUASIPOLYNOMIAL_H
#define ISOCHRON_ALGEBRA_QUASIPOLYNOMIAL_H

#include "isochron/Algebra/Polynomial.h"
#include "llvm/Support/Error.h"
#include <set>

namespace isochron {

/// The functions below refuse what would exceed these.
constexpr int64_t MaxPeriod = 720, MaxExceptionalValue = 1 << 16;
constexpr unsigned MaxQuasiDegree = 8;

/// A polynomial with rational coefficients, in lowest terms. X is variable 0.
class RationalPolynomial {
public:
  RationalPolynomial(int64_t Constant = 0) : Top(Constant), Bottom(1) {}
  RationalPolynomial(const ExactPolynomial &Numerator,
                     const BigInt &Denominator = BigInt(1));

  const ExactPolynomial &numerator() const { return Top; }
  /// Positive.
  const BigInt &denominator() const { return Bottom; }
  bool isZero() const { return Top.isZero(); }
  /// The value at \p X, rounded down.
  BigInt at(int64_t X) const;

  RationalPolynomial operator+(const RationalPolynomial &Other) const;
  RationalPolynomial operator*(const RationalPolynomial &Other) const;
  RationalPolynomial operator-(const RationalPolynomial &Other) const {
    return *this + Other * -1;
  }
  bool operator==(const RationalPolynomial &Other) const {
    return Top == Other.Top && Bottom == Other.Bottom;
  }

private:
  ExactPolynomial Top;
  BigInt Bottom;
};

/// The X in [-MaxExceptionalValue, MaxExceptionalValue] at which \p P, which is
/// not the zero polynomial, vanishes. Fails if there may be others.
llvm::Expected<std::vector<int64_t>> integerRoots(const RationalPolynomial &P);

class QuasiPolynomial {
public:
  QuasiPolynomial(int64_t Constant = 0) : Constituents{Constant} {}
  QuasiPolynomial(const RationalPolynomial &P) : Constituents{P} {}
  /// Entry R holds where X modulo the number of entries is R. Constants make a
  /// periodic number.
  explicit QuasiPolynomial(std::vector<RationalPolynomial> ByResidue);
  static QuasiPolynomial variable() {
    return RationalPolynomial(ExactPolynomial::atom(0));
  }

  /// The least one.
  int64_t period() const { return static_cast<int64_t>(Constituents.size()); }
  /// The polynomial that holds in the residue class of \p X.
  const RationalPolynomial &constituent(int64_t X) const;
  BigInt at(int64_t X) const { return constituent(X).at(X); }
  bool isEntire() const;

  QuasiPolynomial operator+(const QuasiPolynomial &Other) const;
  QuasiPolynomial operator*(const QuasiPolynomial &Other) const;
  QuasiPolynomial operator-(const QuasiPolynomial &Other) const {
    return *this + Other * -1;
  }
  bool operator==(const QuasiPolynomial &Other) const {
    return Constituents == Other.Constituents;
  }

private:
  std::vector<RationalPolynomial> Constituents;
};

/// Entire quasi-polynomials, by rows.
using QuasiMatrix = std::vector<std::vector<QuasiPolynomial>>;

/// The least period that all entries have.
int64_t periodOf(const QuasiMatrix &A);

struct QuasiDivision {
  QuasiPolynomial Quotient, Remainder;
};

/// In each residue class the remainder has a lower degree than the divisor, or
/// a smaller leading coefficient. Where the divisor is zero, so is the
/// quotient.
llvm::Expected<QuasiDivision> divide(const QuasiPolynomial &Dividend,
                                     const QuasiPolynomial &Divisor);

struct Echelon {
  /// Spans the same lattice as the matrix given, at every X.
  QuasiMatrix Rows;
  /// Where a pivot vanishes. At all other X, Rows is in echelon form.
  std::set<int64_t> Exceptions;
};

/// Pivots have positive leading coefficients, and a pivot of 1 has only zeros
/// above it in the columns from \p FirstReduced on.
llvm::Expected<Echelon> findEchelonForm(const QuasiMatrix &A,
                                        size_t FirstReduced = SIZE_MAX);

/// Divisor = First * A + Second * B.
struct QuasiGcd {
  QuasiPolynomial Divisor, First, Second;
};

/// At each X the divisor is the GCD of the two values, up to its sign.
llvm::Expected<QuasiGcd> extendedGcd(const QuasiPolynomial &A,
                                     const QuasiPolynomial &B);

} // namespace isochron

#endif
