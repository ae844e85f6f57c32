/// \file
/// The first half of a cylindrical decomposition.
#ifndef ISOCHRON_ALGEBRA_PROJECTION_H
#define ISOCHRON_ALGEBRA_PROJECTION_H

#include "isochron/Algebra/Allowance.h"

namespace isochron {

/// For each variable, the polynomials that end in it and whose roots cut it.
/// They have no repeated and no common factors, and each of \p Inputs is a
/// constant times a product of them.
std::vector<std::vector<ExactPolynomial>>
project(llvm::ArrayRef<ExactPolynomial> Inputs, unsigned Variables,
        Allowance &Work);

} // namespace isochron

#endif
