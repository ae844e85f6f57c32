/// \file
/// Shares out independent iterations whose lengths differ widely.
#ifndef ISOCHRON_RUNTIME_ROWS_H
#define ISOCHRON_RUNTIME_ROWS_H

#include "isochron/Runtime/Tiles.h"

namespace isochron::runtime {

using RowWork = void (*)(const void *Frame, Int First, Int Count);

extern "C" {

/// The number of threads that \p Cycles of work repay.
Int isochron_count_row_threads(Int Cycles);

/// Has \p Work run each of the rows from 0 to \p Rows - 1 once.
void isochron_run_rows(RowWork Work, const void *Frame, Int Rows, Int Threads);
}

} // namespace isochron::runtime

#endif
