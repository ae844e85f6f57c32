/// \file
/// Feautrier-style time rows from sub-polyhedra of the Farkas system, which
/// graph algorithms solve. It scales to thousands of statements.
#ifndef ISOCHRON_SCHEDULE_TVPI_H
#define ISOCHRON_SCHEDULE_TVPI_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Schedule/Statistics.h"

namespace isochron {

/// Per strongly connected component, takes the first approximation whose row
/// carries every dependence, since no schedule is more parallel. Otherwise
/// parallelism may be lost, so a small component is solved exactly and a large
/// one takes the row that carries most. Latency is not minimised.
llvm::Expected<ScheduleNode> findTvpiSchedule(const Model &M,
                                              llvm::ArrayRef<Dependence> Deps,
                                              RowStatistics *Counts = nullptr);

struct ConstraintCensus {
  unsigned Total = 0;
  /// Those that involve at most two coefficients.
  unsigned TwoVariable = 0;
};

/// Counts the distinct constraints that Farkas' lemma puts on a row that
/// respects
/// \p Deps.
llvm::Expected<ConstraintCensus>
countFarkasConstraints(const Model &M, llvm::ArrayRef<Dependence> Deps);

} // namespace isochron

#endif
