/// \file
/// Spreads long reductions into few cells over many threads.
#ifndef ISOCHRON_LIB_MAPPING_GPUREDUCTIONS_H
#define ISOCHRON_LIB_MAPPING_GPUREDUCTIONS_H

#include "Profile.h"

namespace isochron {

/// Gives the reductions that may be regrouped a tree of partial results:
///
///   for i: s += x[i];
///
/// becomes, after the partial results are cleared,
///
///   for q, r < 65536: p[r] += x[65536 * q + r];
///   for q, r < 256: p'[r] += p[256 * q + r];
///   for r < 256: s += p'[r];
///
/// \p Profiles follow, and keep their guesses of the loops' lengths. Returns
/// whether anything changed. Must run under a budget.
bool spreadReductions(Model &M, std::vector<Profile> &Profiles);

} // namespace isochron

#endif
