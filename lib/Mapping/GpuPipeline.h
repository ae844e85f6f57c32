/// \file
/// Moves a serial loop from the host into blocks, with barriers between its
/// steps.
#ifndef ISOCHRON_LIB_MAPPING_GPUPIPELINE_H
#define ISOCHRON_LIB_MAPPING_GPUPIPELINE_H

#include "GpuPhase.h"

namespace isochron {

/// \p Looped runs the group of \p Space, \p Runs times, inside a loop over the
/// sum of the rows \p Summed. Returns the fastest of it, a single block, and a
/// pipeline of tiles.
GpuPart choosePipeline(const LoopSpace &Space, uint64_t Summed, GpuPart Looped,
                       double Runs, bool UsePlacement);

/// The steps of that loop in a box of \p Sizes, or without sizes, in all, if it
/// were not skewed.
double countSteps(const LoopSpace &Space, uint64_t Summed,
                  llvm::ArrayRef<int64_t> Sizes = {});

} // namespace isochron

#endif
