/// \file
/// How long a schedule takes, and how much of it runs at once.
#ifndef ISOCHRON_SCHEDULE_LATENCY_H
#define ISOCHRON_SCHEDULE_LATENCY_H

#include "isochron/Model/Schedule.h"

namespace isochron {

/// The rows on the path from \p Root to statement \p Which, restricted to it.
std::vector<Row> findRowsOf(const ScheduleNode &Root, unsigned Which);

struct StatementTiming {
  /// The independent time dimensions: on a domain of side N the statement takes
  /// of the order of N^Sequential steps.
  unsigned Sequential = 0;
  /// The degree of parallelism: the dimensions that its times leave free.
  unsigned Parallel = 0;
};

StatementTiming measureTiming(const Model &M, const ScheduleNode &Root,
                              unsigned Which);

/// The last value of \p R minus the first, plus one, as a function of the
/// parameters. Fails if it is unbounded or the budget runs out.
llvm::Expected<isl::pw_aff> measureLatency(const Model &M, const Row &R);

} // namespace isochron

#endif
