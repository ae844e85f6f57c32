/// \file
/// Counts the messages that an allocation causes. A message brings one value to
/// one processor that reads it and does not own it.
#ifndef ISOCHRON_PLACEMENT_VOLUME_H
#define ISOCHRON_PLACEMENT_VOLUME_H

#include "isochron/Algebra/PointCount.h"
#include "isochron/Placement/Transfers.h"

namespace isochron {

/// The messages of \p T between the virtual processors of \p Space.
llvm::Expected<PointCount> countMessages(const PlacementProblem &Problem,
                                         llvm::ArrayRef<Row> Space,
                                         const Transfer &T);

/// How virtual processors share real ones.
struct Folding {
  /// They form a grid whose sides are as equal as can be.
  unsigned Processors = 1;
  /// Blocks of this side are dealt out in turn; if zero, each processor gets
  /// one block.
  unsigned Block = 0;
};

struct Traffic {
  /// The number of processors along each row of the allocation.
  IntVector Grid;
  int64_t Messages = 0;
  /// The instances that each processor runs.
  std::vector<int64_t> Load;
};

/// Counts by enumeration, for these values of the parameters.
llvm::Expected<Traffic> countTraffic(const PlacementProblem &Problem,
                                     llvm::ArrayRef<Row> Space,
                                     llvm::ArrayRef<int64_t> Parameters,
                                     const Folding &Fold);

} // namespace isochron

#endif
