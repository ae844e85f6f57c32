/// \file
/// Puts a tight loop for each kind of cell before a loop of the host.
#ifndef ISOCHRON_CODEGEN_CELLLOOPS_H
#define ISOCHRON_CODEGEN_CELLLOOPS_H

#include "isochron/Lift/LoopCells.h"

namespace isochron {

/// Turns the loop of \p Cells into
///
///   if (at least MinIterations iterations, and nothing overflows)
///     for each run of cells with one action
///       skip it, or run a copy of the loop without the conditions
///   the original loop, from where that left off
///
/// so the order of all operations stays. Returns the headers of the copies,
/// whose first phis count down their iterations. Invalidate the function's
/// analyses afterwards.
llvm::SmallVector<llvm::BasicBlock *> emitCellLoops(LoopCells &Cells,
                                                    unsigned MinIterations);

} // namespace isochron

#endif
