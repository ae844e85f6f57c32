/// \file
/// The --diophantine mode: which instances touch one cell, for each case of a
/// non-linear parameter.
#ifndef ISOCHRON_SCHED_CONFLICTS_H
#define ISOCHRON_SCHED_CONFLICTS_H

#include "Driver.h"

namespace isochron {

/// Reads a polynomial model and prints its conflicts.
ExitStatus reportConflicts(llvm::StringRef Text, llvm::StringRef File);

} // namespace isochron

#endif
