/// \file
/// Tiles a band: sizes, threads, and a fast variant for the boxes that lie away
/// from a diagonal.
#ifndef ISOCHRON_LIB_MAPPING_TILING_H
#define ISOCHRON_LIB_MAPPING_TILING_H

#include "Walk.h"

namespace isochron {

/// A finished part of a plan.
struct Mapped {
  PlanNode Node;
  /// On one thread.
  Cost Price = Cost::impossible();
  /// With threads where the plan has them; what alternatives are ranked by.
  double Cycles = HUGE_VAL;
  bool IsLatencyBound = false;
};

/// Returns the cheapest way to run \p Space with its first \p Tiled rows cut
/// into tiles. The result has no Tiles node if that would gain nothing, unless
/// \p NeedsTiles.
Mapped tileBand(const LoopSpace &Space, unsigned Tiled, bool NeedsTiles);

} // namespace isochron

#endif
