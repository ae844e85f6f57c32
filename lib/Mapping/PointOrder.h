/// \file
/// Orders the loops inside a tile, and picks the ones that fill the vector
/// lanes and the jammed rows of a register tile.
#ifndef ISOCHRON_LIB_MAPPING_POINTORDER_H
#define ISOCHRON_LIB_MAPPING_POINTORDER_H

#include "Kernel.h"

namespace isochron {

/// A tree of loops: a statement if it has no child, a loop if it has Loop, and
/// otherwise a sequence.
struct Arrangement {
  std::vector<unsigned> Statements;
  std::optional<LoopChoice> Loop;
  std::vector<Arrangement> Children;
  /// For a statement.
  Kernel Design;
  Cost Price;
};

/// Returns the cheapest legal arrangement of the statements of \p Space at the
/// place \p W, where \p Open is open. Statements are distributed wherever the
/// dependences allow it: the tile around them supplies the reuse.
Arrangement arrangePoints(const LoopSpace &Space, const Patterns &Open,
                          const Walk &W);

/// Prices the loops of \p Fixed anew, at another place.
Arrangement reprice(const LoopSpace &Space, const Arrangement &Fixed,
                    const Patterns &Open, const Walk &W);

/// Calls \p Visit on \p Root and on everything below it.
void forEachNode(const Arrangement &Root,
                 llvm::function_ref<void(const Arrangement &)> Visit);

PlanNode toPlan(const LoopSpace &Space, const Arrangement &Root);

} // namespace isochron

#endif
