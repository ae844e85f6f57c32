/// \file
/// Prices cache misses by footprint. A loop one of whose iterations fits in a
/// cache brings each line that it touches in once.
#ifndef ISOCHRON_LIB_MAPPING_TRAFFIC_H
#define ISOCHRON_LIB_MAPPING_TRAFFIC_H

#include "Walk.h"

namespace isochron {

/// The place outside all rows of \p Space. Data that fits in a cache as a whole
/// is taken to be there.
Walk startWalk(const LoopSpace &Space);

/// Moves \p W into a loop that takes \p Width values of \p Row at a time, and
/// returns the cycles of the misses that belong to this loop. Tiles reuse one
/// buffer for each temporary.
double narrowRow(const LoopSpace &Space, llvm::ArrayRef<unsigned> Statements,
                 Walk &W, unsigned Row, double Width, bool IsTileLoop = false);

/// How often statement \p Which reaches a place whose rows take \p Extents.
double countVisits(const LoopSpace &Space, unsigned Which,
                   const Vector &Extents);

} // namespace isochron

#endif
