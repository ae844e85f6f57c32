/// \file
/// The rules for the waits between the phases of a team.
#ifndef ISOCHRON_LIB_CHECK_TEAMRULES_H
#define ISOCHRON_LIB_CHECK_TEAMRULES_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Plan.h"

namespace isochron {

/// Fails unless every dependent pair is on one virtual processor, or is ordered
/// by a wait or a pipeline. \p Root must already be right for one thread.
llvm::Error checkTeam(const Model &M, llvm::ArrayRef<Dependence> Deps,
                      const PlanNode &Root);

} // namespace isochron

#endif
