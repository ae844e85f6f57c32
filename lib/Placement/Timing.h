/// \file
/// The schedule side of a node in the tree of solutions.
#ifndef ISOCHRON_LIB_PLACEMENT_TIMING_H
#define ISOCHRON_LIB_PLACEMENT_TIMING_H

#include "isochron/Dependence/DependenceCone.h"
#include "isochron/Placement/Transfers.h"

namespace isochron {

/// Time must advance along Direction, on Site, in the row Level.
struct Tilt {
  unsigned Site = 0, Level = 0;
  IntVector Direction;
};

struct TimingDemands {
  /// Pairs that go backwards in no row: from a vertex to the other readers.
  std::vector<DependenceCone> Spreads;
  std::vector<Tilt> Tilts;
};

class TimingSolver {
public:
  static llvm::Expected<TimingSolver> create(const PlacementProblem &Problem);

  /// The demand that the value of \p T can spread from \p From.
  llvm::Expected<std::vector<DependenceCone>>
  findSpread(const Transfer &T, const Transfer::Vertex &From) const;

  /// Returns at most \p MaxRows rows, each of which carries all that it can and
  /// has the smallest coefficients; nothing if there are none such.
  std::optional<std::vector<Row>> solve(const TimingDemands &Demands,
                                        unsigned MaxRows) const;

private:
  explicit TimingSolver(const PlacementProblem &Problem);

  /// Removes from \p Open what the row carries.
  std::optional<Row> solveRow(const TimingDemands &Demands, unsigned Level,
                              std::vector<DependenceCone> &Open) const;

  const PlacementProblem &Problem;
  std::vector<unsigned> Computing;
  IntVector Sizes;
  std::vector<DependenceCone> Causality;
};

/// Feautrier's schedule, which takes one strongly connected component at a
/// time, as rows over all computing sites. Large components first run in the
/// loops that they share.
llvm::Expected<std::vector<Row>>
scheduleInParts(const PlacementProblem &Problem);

} // namespace isochron

#endif
