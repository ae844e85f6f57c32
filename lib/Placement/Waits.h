/// \file
/// Finds whom each phase of a team must wait for.
#ifndef ISOCHRON_LIB_PLACEMENT_WAITS_H
#define ISOCHRON_LIB_PLACEMENT_WAITS_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Plan.h"

namespace isochron {

/// For each of \p Phases: no wait for a phase whose pairs all stay on their
/// processor, a wait for neighbours where they go a bounded distance, and a
/// wait for all otherwise.
std::vector<std::vector<Phase::Wait>>
findWaits(const Model &M, llvm::ArrayRef<Dependence> Deps,
          llvm::ArrayRef<PhaseSite> Phases);

} // namespace isochron

#endif
