/// \file
/// Converts a cone from constraints to generators.
#ifndef ISOCHRON_LIB_SOLVER_DOUBLEDESCRIPTION_H
#define ISOCHRON_LIB_SOLVER_DOUBLEDESCRIPTION_H

#include "isochron/Solver/Farkas.h"

namespace isochron {

/// Returns the extreme rays, and each line as two rays, of the cone in
/// \p Dimension dimensions that is orthogonal to \p Equalities and on the
/// positive side of \p Inequalities. Returns nothing if there are too many on
/// the way, or an entry is too large.
///
/// isl_basic_set_coefficients computes the same by Fourier-Motzkin, whose time
/// isl's operation count does not bound.
std::optional<Generators> findRays(unsigned Dimension,
                                   llvm::ArrayRef<IntVector> Equalities,
                                   llvm::ArrayRef<IntVector> Inequalities);

} // namespace isochron

#endif
