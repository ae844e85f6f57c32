/// \file
/// Chooses times and processors together so that few values travel far, by
/// Loechner and Mongenet's tree of solutions.
///
/// Each level of the tree picks a strategy for one transfer, which adds linear
/// equations on the allocations and perhaps inequalities on the schedule. A
/// node lives while some solution has full rank.
#ifndef ISOCHRON_PLACEMENT_PLACEMENT_H
#define ISOCHRON_PLACEMENT_PLACEMENT_H

#include "isochron/Placement/Transfers.h"

namespace isochron {

/// The paper's cases 1a, 1b, 2a, 2b and 3.
enum class Strategy : uint8_t {
  Aligned,       ///< Every reader is on the value's processor.
  Shifted,       ///< Every reader is at one offset from it.
  Spread,        ///< A vertex is on it, and the value spreads from there.
  ShiftedSpread, ///< A vertex is at one offset from it, and the value spreads.
  Distant,       ///< No condition holds.
};

struct Choice {
  Strategy How = Strategy::Distant;
  /// For the two strategies that spread.
  unsigned Vertex = 0;
};

/// The number of sets of messages of each dimension. Fewer distant sets are
/// better whatever the local ones; higher dimensions count first.
struct CommunicationCost {
  IntVector Distant, Local;

  CommunicationCost &operator+=(const CommunicationCost &Other);
  bool operator<(const CommunicationCost &Other) const;
};

struct Leaf {
  /// One per transfer.
  std::vector<Choice> Choices;
  CommunicationCost Cost;
};

struct PlacementOptions {
  unsigned GridDimension = 1;
  /// Keep every leaf, and so prune nothing by cost.
  bool ListLeaves = false;
  /// A node costs the number of computing sites, and a schedule or a leaf about
  /// its square. Past this, the search takes the first leaf that it reaches.
  unsigned MaxWork = 60'000;
  /// If Processors is not zero, these are the values of the parameters, and the
  /// grid avoids the loops that are then too short to load a side of it evenly.
  IntVector Sizes;
  unsigned Processors = 0;
};

struct Placement {
  /// Rows over the computing sites that carry the problem's causality.
  std::vector<Row> Time;
  /// Rows over all sites. On each computing site they have full rank, and use
  /// as many as they can of the dimensions that Time leaves free.
  std::vector<Row> Space;
  /// For comparison: each site on its outermost parallel dimensions.
  std::vector<Row> Unaligned;
  Leaf Best;
  std::vector<Leaf> Leaves;
  /// Whether the whole tree was searched, within the budget.
  bool IsComplete = false;
};

/// A large problem keeps one schedule, and is placed a few sites at a time.
/// Fails if there is no affine schedule or a budget runs out before any leaf.
llvm::Expected<Placement> findPlacement(const PlacementProblem &Problem,
                                        const PlacementOptions &Options);

/// Whether several readers of a value of \p T run at one time on different
/// processors.
bool isBroadcast(const PlacementProblem &Problem, const Placement &P,
                 const Transfer &T);

} // namespace isochron

#endif
