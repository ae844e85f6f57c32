/// \file
/// Judges schedules and plans against the exact dependences. It shares no code
/// with the schedulers or the mapper.
///
/// Each check fails with a Violation where a pair of instances is to blame, and
/// with a plain refusal where its input is malformed or its budget runs out.
#ifndef ISOCHRON_CHECK_CHECKER_H
#define ISOCHRON_CHECK_CHECKER_H

#include "isochron/Check/Violation.h"
#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Plan.h"

namespace isochron {

/// Succeeds if \p Root runs every instance of \p M once and keeps every rule in
/// Plan.h; otherwise names the rule and a pair of instances that breaks it.
///
/// Reorderable pairs may go backwards in sequences, in Serial and Jam loops and
/// in the rows of tiles that are not a threaded pipeline. A pair stays open
/// under Tiles of fixed sizes only if it is less than a tile apart in every
/// row.
llvm::Error checkPlan(const Model &M, llvm::ArrayRef<Dependence> Deps,
                      const PlanNode &Root);

/// Succeeds if \p Root holds every statement once, runs each source before its
/// sink, and calls only permutable bands permutable. Reorderable pairs may run
/// in either order, but must not reach a leaf.
llvm::Error checkSchedule(const Model &M, llvm::ArrayRef<Dependence> Deps,
                          const ScheduleNode &Root);

/// The same for one map per statement from instances to times, which have one
/// length and are compared lexicographically.
llvm::Error checkTimes(const Model &M, llvm::ArrayRef<Dependence> Deps,
                       llvm::ArrayRef<isl::map> Times);

} // namespace isochron

#endif
