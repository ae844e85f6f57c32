/// \file
/// Division, common divisors and resultants of polynomials.
#ifndef ISOCHRON_ALGEBRA_RESULTANT_H
#define ISOCHRON_ALGEBRA_RESULTANT_H

#include "isochron/Algebra/Allowance.h"

namespace isochron {

/// Dividend * L^Steps = Quotient * Divisor + Remainder, where L is the leading
/// coefficient of the divisor.
struct PseudoDivision {
  ExactPolynomial Quotient, Remainder;
  unsigned Steps = 0;
};
PseudoDivision pseudoDivide(const ExactPolynomial &Dividend,
                            const ExactPolynomial &Divisor, unsigned Variable,
                            Allowance &Work);

/// Nothing if there is a remainder, or \p Divisor is zero.
std::optional<ExactPolynomial> divideExactly(ExactPolynomial Dividend,
                                             const ExactPolynomial &Divisor);

/// The primitive greatest common divisor, with a positive leading term. That of
/// two zeros is zero.
ExactPolynomial commonDivisor(const ExactPolynomial &A,
                              const ExactPolynomial &B, Allowance &Work);
/// The common divisor of the coefficients of the powers of \p Variable.
ExactPolynomial contentIn(const ExactPolynomial &P, unsigned Variable,
                          Allowance &Work);

/// The principal subresultant coefficient of index \p Index, which is below
/// both degrees. Where the leading coefficients do not vanish, \p A and \p B
/// share as many roots as there are zeros at the start of this sequence.
///
/// Index 0 is the resultant: that of x^2 + y^2 - 1 and y - x in y is 2x^2 - 1.
ExactPolynomial subresultant(const ExactPolynomial &A, const ExactPolynomial &B,
                             unsigned Variable, unsigned Index,
                             Allowance &Work);

} // namespace isochron

#endif
