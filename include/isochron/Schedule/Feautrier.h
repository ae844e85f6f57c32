/// \file
/// Affine schedules of least dimension and latency (Feautrier, "Some efficient
/// solutions to the affine scheduling problem").
#ifndef ISOCHRON_SCHEDULE_FEAUTRIER_H
#define ISOCHRON_SCHEDULE_FEAUTRIER_H

#include "isochron/Dependence/Dependences.h"

namespace isochron {

/// Each row carries as many convex pieces of \p Deps as possible. Among such
/// rows it has the least (u, w) with 0 <= row <= u . parameters + w, and then
/// the smallest coefficients. A matrix product runs its initialisation at time
/// 0 and its update at k + 1. Fails if there is no affine schedule.
llvm::Expected<ScheduleNode>
findFeautrierSchedule(const Model &M, llvm::ArrayRef<Dependence> Deps);

/// Returns the integer coefficients of all the rows that put every sink at
/// least one step after its source, over the rational hull of each piece of
/// \p Deps. Per statement S the dimensions are its iterators' coefficients,
/// named like S_i, then the parameters', like S_N, then the constant, S_1.
llvm::Expected<isl::set> findLegalRows(const Model &M,
                                       llvm::ArrayRef<Dependence> Deps);

} // namespace isochron

#endif
