/// \file
/// Runs a band that is skewed by time so that each thread keeps its own data.
#ifndef ISOCHRON_RUNTIME_SLIDING_H
#define ISOCHRON_RUNTIME_SLIDING_H

#include "isochron/Runtime/Tiles.h"

namespace isochron::runtime {

/// Returns false, having run nothing, unless the band has a row that slides,
/// the data keeps its extent, and time steps are too short for a plain
/// pipeline.
bool runSliding(const TileBand &Band, const void *Frame, const Box &Bounds,
                const Workspace &Space, Int Cycles);

} // namespace isochron::runtime

#endif
