/// \file
/// The conflicts that shrinking a temporary adds between the phases of a team.
#ifndef ISOCHRON_CHECK_STORAGEREUSE_H
#define ISOCHRON_CHECK_STORAGEREUSE_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Plan.h"

namespace isochron {

/// A temporary with a subscript that follows a loop around all its users gets
/// the same memory in each iteration of that loop, unless every tile has a copy
/// of its own. Returns the pairs that then write and touch one cell. They are
/// marked reorderable, because either end may run first.
std::vector<Dependence> findStorageReuse(const Model &M,
                                         llvm::ArrayRef<PhaseSite> Phases);

/// For each statement, the position of its phase.
std::vector<unsigned> findPhaseOfEach(const Model &M,
                                      llvm::ArrayRef<PhaseSite> Phases);

} // namespace isochron

#endif
