/// \file
/// Prices a nest as an optimising compiler would run it without us.
#ifndef ISOCHRON_LIB_MAPPING_BASELINE_H
#define ISOCHRON_LIB_MAPPING_BASELINE_H

#include "LoopSpace.h"

namespace isochron {

/// The cycles that statement \p Which takes in its original loops, with the
/// innermost one vectorised where that is plainly possible.
double estimateOriginalCycles(const Nest &N, const Group &Whole,
                              unsigned Which);

} // namespace isochron

#endif
