/// \file
/// Folds virtual processors onto real ones, and counts the load on each and the
/// messages between them. A message brings one value to one processor that
/// reads it and does not own it.
#ifndef ISOCHRON_PLACEMENT_FOLDING_H
#define ISOCHRON_PLACEMENT_FOLDING_H

#include "isochron/Placement/Transfers.h"

namespace isochron {

/// How virtual processors share real ones.
struct Folding {
  /// They form a grid whose sides are as equal as can be.
  unsigned Processors = 1;
  /// Blocks of this side are dealt out in turn. If it is zero, each row is cut
  /// into blocks of equal load or length, which are dealt out to and fro, in as
  /// few rounds as balance the processors.
  unsigned Block = 0;
};

struct Traffic {
  /// The number of processors along each row of the allocation.
  IntVector Grid;
  int64_t Messages = 0;
  /// The instances that each processor runs.
  std::vector<int64_t> Load;

  /// The largest load over the mean.
  double imbalance() const;
};

/// The context of \p M with these values for its parameters.
isl::set fixParameters(const Model &M, llvm::ArrayRef<int64_t> Parameters);

/// Gives each prime factor, largest first, to the shortest side.
IntVector shapeGrid(unsigned Processors, size_t Dimensions);

/// Counts by enumeration, for these values of the parameters.
llvm::Expected<Traffic> countTraffic(const PlacementProblem &Problem,
                                     llvm::ArrayRef<Row> Space,
                                     llvm::ArrayRef<int64_t> Parameters,
                                     const Folding &Fold);

} // namespace isochron

#endif
