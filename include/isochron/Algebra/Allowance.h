/// \file
/// Bounds the work of algorithms on polynomials.
#ifndef ISOCHRON_ALGEBRA_ALLOWANCE_H
#define ISOCHRON_ALGEBRA_ALLOWANCE_H

#include "isochron/Algebra/Polynomial.h"
#include "isochron/Support/Refusal.h"

namespace isochron {

/// Counts operations on terms. Once it is spent, algorithms return soon and
/// their results mean nothing, so call check() before trusting one.
class Allowance {
public:
  explicit Allowance(uint64_t Operations) : Left(Operations) {}

  uint64_t left() const { return Left; }
  bool isSpent() const { return Left == 0; }
  /// Returns whether anything is left.
  bool spend(uint64_t Operations) {
    Left -= std::min(Left, Operations);
    return !isSpent();
  }

  /// \p A times \p B, at a price that grows with the coefficients.
  ExactPolynomial multiply(const ExactPolynomial &A, const ExactPolynomial &B) {
    return spend(weigh(A) * weigh(B)) ? A * B : 0;
  }
  /// The machine words in the coefficients of \p P, or more.
  static uint64_t weigh(const ExactPolynomial &P) {
    uint64_t Words = 1;
    BigInt Height = P.height();
    for (BigInt Limit(INT32_MAX); Limit < Height; Limit *= Limit)
      Words *= 2;
    return Words * std::max<size_t>(P.terms().size(), 1);
  }

  llvm::Error check(llvm::StringRef Activity) const {
    return isSpent() ? refuse(Activity + " took too many operations")
                     : llvm::Error::success();
  }

private:
  uint64_t Left;
};

} // namespace isochron

#endif
