/// \file
/// Frees a nest that sums into one integer, so that lanes and threads can share
/// it.
#ifndef ISOCHRON_DEPENDENCE_PARTIALRESULTS_H
#define ISOCHRON_DEPENDENCE_PARTIALRESULTS_H

#include "isochron/Model/Model.h"

namespace isochron {

/// Gives each iteration of a reduction's innermost loop a partial result:
///
///   for i, j: s += f(i, j);
///
/// becomes
///
///   for j: p[j] = 0;
///   for i, j: p[j] += f(i, j);
///   for j: s += p[j];
///
/// It applies to an integer scalar that nothing else in the loops touches. Out
/// of budget, \p M stays as it was.
void keepPartialResults(Model &M);

} // namespace isochron

#endif
