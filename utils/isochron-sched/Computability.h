/// \file
/// Says why a system of equations has no schedule.
#ifndef ISOCHRON_SCHED_COMPUTABILITY_H
#define ISOCHRON_SCHED_COMPUTABILITY_H

#include "Program.h"
#include "isochron/Dependence/ReducedGraph.h"

namespace isochron {

/// Looks for a value of \p P that depends on itself, and returns the verdict:
/// "no" with a witness, "yes" or "unknown".
std::string judgeComputability(const Program &P, const ReducedGraph &G);

} // namespace isochron

#endif
