/// \file
/// Judges schedules and plans against the exact dependences. It shares no code
/// with the schedulers or the mapper.
#ifndef ISOCHRON_CHECK_CHECKER_H
#define ISOCHRON_CHECK_CHECKER_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Plan.h"

namespace isochron {

/// Succeeds if \p Root runs every instance of \p M once and keeps every rule in
/// Plan.h; otherwise names the rule and a pair of instances that breaks it.
llvm::Error checkPlan(const Model &M, llvm::ArrayRef<Dependence> Deps,
                      const PlanNode &Root);

} // namespace isochron

#endif
