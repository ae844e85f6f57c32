/// \file
/// A placement as a two-level grid sees it. Each row of the allocation is cut
/// into blocks: the quotient numbers a block, and the remainder a thread in it.
#ifndef ISOCHRON_PLACEMENT_GRID_H
#define ISOCHRON_PLACEMENT_GRID_H

#include "isochron/Placement/Placement.h"

namespace isochron {

struct GridUse {
  /// The row along which neighbouring threads write neighbouring cells, and
  /// so the one for a warp; none if no row does that.
  std::optional<unsigned> ContiguousRow;
  /// For each access, one bit for each row along which the next thread reads
  /// the same cell at the same time: a value that a block can load once.
  llvm::SmallVector<uint32_t> SharedAlong;
  /// The same where the next thread reads it through another access.
  llvm::SmallVector<uint32_t> OverlapsAlong;
};

/// How statement \p Which uses the grid \p Space, within one value of \p Time.
/// The rows may be a Placement's or a mapper's own. Must run under a budget.
GridUse describeGridUse(const Model &M, unsigned Which,
                        llvm::ArrayRef<Row> Time, llvm::ArrayRef<Row> Space);

} // namespace isochron

#endif
