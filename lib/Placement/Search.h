/// \file
/// Searches one tree of solutions.
#ifndef ISOCHRON_LIB_PLACEMENT_SEARCH_H
#define ISOCHRON_LIB_PLACEMENT_SEARCH_H

#include "isochron/Placement/Placement.h"

namespace isochron {

/// What the other parts of a larger problem have decided.
struct Settled {
  /// Rows over all sites that compute there. The search may not change them.
  std::vector<Row> Time;
  /// One row per dimension of the grid, over some sites that do not compute
  /// here.
  std::vector<Row> Space;
};

/// Finds the schedule too, unless it is \p Given.
llvm::Expected<Placement> searchTree(const PlacementProblem &Problem,
                                     const PlacementOptions &Options,
                                     const Settled *Given = nullptr);

} // namespace isochron

#endif
