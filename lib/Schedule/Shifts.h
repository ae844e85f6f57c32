/// \file
/// Completes the linear part of a row with constants, by Bellman-Ford.
#ifndef ISOCHRON_LIB_SCHEDULE_SHIFTS_H
#define ISOCHRON_LIB_SCHEDULE_SHIFTS_H

#include "BandProblem.h"

namespace isochron {

/// The distances of a cone under linear forms, before any shift.
struct DistanceRange {
  /// Bounds on the distances between instances.
  int64_t Least = 0, Greatest = 0;
  /// The distances grow with the problem; Greatest has no meaning.
  bool IsFar = false;
};

/// Returns nothing if the distances have no lower bound.
std::optional<DistanceRange> measureDistances(const DependenceCone &Cone,
                                              llvm::ArrayRef<int64_t> Source,
                                              llvm::ArrayRef<int64_t> Sink);

/// Gives the linear forms of \p R the constants that make it legal, with short
/// distances. Returns false if there are none.
bool chooseShifts(const BandProblem &Problem, Row &R);

} // namespace isochron

#endif
