/// \file
/// Chooses how the device holds each array under a plan.
#ifndef ISOCHRON_LIB_MAPPING_GPUSTORAGE_H
#define ISOCHRON_LIB_MAPPING_GPUSTORAGE_H

#include "GpuPhase.h"

namespace isochron {

/// With \p MayRearrange, an array is laid out along the warps that use it most,
/// if that repays transposing or skewing it in the copies.
DeviceStorage chooseLayout(const Nest &N, const GpuPlan &P, unsigned Array,
                           bool MayRearrange);

/// Shrinks each temporary to the cells that are live at once.
void contractTemporaries(GpuPlan &P);

/// An estimate of the bytes of \p Array that the nest touches, for one value of
/// the first \p Fixed subscripts.
double estimateBytes(const Nest &N, unsigned Array, size_t Fixed = 0);

} // namespace isochron

#endif
