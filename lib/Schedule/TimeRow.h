/// \file
/// Finds one row that orders as many dependences as possible.
#ifndef ISOCHRON_LIB_SCHEDULE_TIMEROW_H
#define ISOCHRON_LIB_SCHEDULE_TIMEROW_H

#include "Trees.h"

namespace isochron {

/// One level of Feautrier's algorithm: a band of one row, or a leaf if \p P has
/// no dependences.
llvm::Expected<ScheduleNode> chooseFeautrierRow(const Model &M, const Part &P);

} // namespace isochron

#endif
