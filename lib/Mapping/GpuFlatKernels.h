/// \file
/// Improves the kernels that are a single phase, once the layouts are known.
#ifndef ISOCHRON_LIB_MAPPING_GPUFLATKERNELS_H
#define ISOCHRON_LIB_MAPPING_GPUFLATKERNELS_H

#include "GpuPhase.h"

namespace isochron {

/// Where each thread walks along a row of its own in an array, has the block
/// move a stretch of all those rows through a window.
void addSweepWindows(const Nest &N, GpuPlan &P);

/// Joins consecutive kernels in which each thread depends only on itself.
void mergeFlatKernels(GpuPlan &P);

} // namespace isochron

#endif
