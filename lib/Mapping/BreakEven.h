/// \file
/// A plan is chosen for long loops. This finds the sizes at which it loses.
#ifndef ISOCHRON_LIB_MAPPING_BREAKEVEN_H
#define ISOCHRON_LIB_MAPPING_BREAKEVEN_H

#include "LoopSpace.h"

namespace isochron {

/// Fills in BreakEvenCycles and the padded costs of \p P, which saves the
/// share \p Saved of the original's cycles on one thread.
void estimateBreakEven(const Nest &N, double Saved, Plan &P);

} // namespace isochron

#endif
