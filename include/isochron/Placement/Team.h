/// \file
/// Places a finished plan on a line of virtual processors, for threads.
///
///   for t                          for t, on every member
///     threaded tiles [i][j] S        phase S on i, waits for T within 1
///     for j: U                 =>    phase U on 0
///     threaded tiles [i][j] T        phase T on N - i, waits for S within 1
///
/// The schedule is fixed by then, so each phase's allocation is one of its own
/// rows, up to sign and offset.
#ifndef ISOCHRON_PLACEMENT_TEAM_H
#define ISOCHRON_PLACEMENT_TEAM_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Plan.h"

namespace isochron {

/// A statement's typical size.
struct StatementLoad {
  /// The trips of each of its loops.
  llvm::SmallVector<double, 6> Extents;
  /// For all its instances.
  double Cycles = 0;
};

/// Lets threads keep their data: makes the nest a team's phases, or has a band
/// that is skewed by time slide. Leaves \p Root alone if it has no threads or
/// starts them only once, or if the budget runs out.
void placeOnThreads(const Model &M, llvm::ArrayRef<Dependence> Deps,
                    llvm::ArrayRef<StatementLoad> Loads, PlanNode &Root);

} // namespace isochron

#endif
