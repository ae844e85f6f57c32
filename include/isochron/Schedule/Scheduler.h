/// \file
/// The schedulers, by name.
#ifndef ISOCHRON_SCHEDULE_SCHEDULER_H
#define ISOCHRON_SCHEDULE_SCHEDULER_H

#include "isochron/Dependence/Dependences.h"

namespace isochron {

enum class SchedulerKind : uint8_t { Auto, DarteVivien, Feautrier };

/// Returns a tree that orders every pair of \p Deps. DarteVivien and Feautrier
/// give the time rows that their papers define, and leave the parallel
/// dimensions to the leaves. Auto gives nested permutable bands.
llvm::Expected<ScheduleNode> computeSchedule(const Model &M,
                                             llvm::ArrayRef<Dependence> Deps,
                                             SchedulerKind Kind);

} // namespace isochron

#endif
