/// \file
/// Frees loops that sum into one cell, so that lanes and threads can share
/// them.
#ifndef ISOCHRON_DEPENDENCE_PARTIALRESULTS_H
#define ISOCHRON_DEPENDENCE_PARTIALRESULTS_H

#include "isochron/Model/Model.h"

namespace isochron {

/// A reduction whose cell stays the same in the loops from depth Loop inward,
/// where nothing else touches its array.
struct Accumulation {
  unsigned Statement = 0;
  /// By position in the statement's body.
  unsigned Store = 0;
  unsigned Loop = 0;
};

std::vector<Accumulation> findAccumulations(const Model &M, unsigned Statement);

/// Gives each iteration of the loops from depth \p Kept inward a partial
/// result:
///
///   for i, j: s += f(i, j);
///
/// becomes
///
///   for j: p[j] = 0;
///   for i, j: p[j] += f(i, j);
///   for j: s += p[j];
///
/// Statements stay in textual order. Must run under a budget.
void expandAccumulation(Model &M, Accumulation Sum, unsigned Kept);

/// Expands the innermost loop of each nest that reduces into an integer scalar.
/// Out of budget, \p M stays as it was.
void keepPartialResults(Model &M);

} // namespace isochron

#endif
