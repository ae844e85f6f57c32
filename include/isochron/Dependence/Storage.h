/// \file
/// Removes the dependences that exist only because storage is reused.
#ifndef ISOCHRON_DEPENDENCE_STORAGE_H
#define ISOCHRON_DEPENDENCE_STORAGE_H

#include "isochron/Model/Model.h"

namespace isochron {

/// Gives each iteration of the outer loops its own copy of a scalar or scratch
/// array through which no value flows between those iterations. The copies form
/// a temporary array whose leading subscripts are the loops' iterators; where
/// the original outlives the nest, a new statement stores its last values.
///
///   for i: { for j: t[j] = ...; for j: ... = t[j]; }
///
/// becomes
///
///   for i: { for j: t'[i][j] = ...; for j: ... = t'[i][j]; }
///   for j: t[j] = t'[last i][j];   (placed inside that last iteration)
///
/// The copies are made at the deepest loop that reuses cells and in each of
/// whose iterations every read follows a certain write. Subscripts that the
/// iterators determine are dropped. An array, unlike a scalar, is copied only
/// along a loop that appears in some subscript, never for each step of time.
/// A matrix that only an outer loop reuses is copied too if no value leaves the
/// copies, which can then shrink to fit a cache.
///
/// Statements stay in textual order, so they may be renumbered. Existing arrays
/// keep their positions. Out of budget, \p M stays valid.
void privatiseStorage(Model &M);

} // namespace isochron

#endif
