/// \file
/// Index-set splitting at pivots.
#ifndef ISOCHRON_DEPENDENCE_SPLITTING_H
#define ISOCHRON_DEPENDENCE_SPLITTING_H

#include "isochron/Dependence/Dependences.h"

namespace isochron {

/// Splits a statement whose instances on one hyperplane feed those after it,
/// while those before it read the old values:
///
///   for k, i: a[i] = f(a[i], a[k]);
///
/// becomes three statements, for i < k, i = k and i > k, none of which depends
/// on itself along i. Returns whether \p M changed, which outdates \p Deps.
bool splitAtPivots(Model &M, llvm::ArrayRef<Dependence> Deps);

} // namespace isochron

#endif
