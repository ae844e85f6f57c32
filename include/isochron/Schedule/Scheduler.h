/// \file
/// The schedulers, by name.
#ifndef ISOCHRON_SCHEDULE_SCHEDULER_H
#define ISOCHRON_SCHEDULE_SCHEDULER_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Schedule/Statistics.h"

namespace isochron {

enum class SchedulerKind : uint8_t { Auto, DarteVivien, Feautrier, Tvpi };

/// Returns a tree that orders every pair of \p Deps. DarteVivien, Feautrier and
/// Tvpi give the time rows that their papers define, and leave the parallel
/// dimensions to the leaves. Auto gives nested permutable bands. Auto and Tvpi
/// add to \p Counts.
llvm::Expected<ScheduleNode> computeSchedule(const Model &M,
                                             llvm::ArrayRef<Dependence> Deps,
                                             SchedulerKind Kind,
                                             RowStatistics *Counts = nullptr);

} // namespace isochron

#endif
