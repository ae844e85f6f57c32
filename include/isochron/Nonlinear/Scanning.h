/// \file
/// Loops over the integer points of semi-algebraic sets (Größlinger, 2009).
#ifndef ISOCHRON_NONLINEAR_SCANNING_H
#define ISOCHRON_NONLINEAR_SCANNING_H

#include "isochron/Nonlinear/PolynomialModel.h"
#include "isochron/Nonlinear/ScanTree.h"

namespace isochron {

/// Returns loops that visit the instances of \p M in lexicographic order, short
/// ones padded with zeros, and equal ones in the order of their statements.
/// They assume the context, and test nothing but parameters.
///
/// Each cell of a cylindrical decomposition is a loop. Neighbours are merged
/// where the loops inside one are right for the other too, so that
/// x^2 + y^2 <= 25 is a single nest:
///
///   for x from -5 to 5
///     for y from the first to the second root of x^2 + y^2 - 25
llvm::Expected<ScanTree> scanDomains(const PolynomialModel &M, Allowance &Work);

} // namespace isochron

#endif
