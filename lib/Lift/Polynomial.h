/// \file
/// Polynomials with 64-bit coefficients over numbered atoms.
#ifndef ISOCHRON_LIFT_POLYNOMIAL_H
#define ISOCHRON_LIFT_POLYNOMIAL_H

#include "isochron/Algebra/Polynomial.h"

namespace isochron::lift {

using Polynomial = BasicPolynomial<int64_t>;

} // namespace isochron::lift

#endif
