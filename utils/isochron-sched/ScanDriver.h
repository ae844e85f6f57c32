/// \file
/// The modes that write loops for a polynomial model.
#ifndef ISOCHRON_SCHED_SCANDRIVER_H
#define ISOCHRON_SCHED_SCANDRIVER_H

#include "Driver.h"

namespace isochron {

/// Does what --scan, --tile or --parametric asks for.
ExitStatus runScan(llvm::StringRef Text, llvm::StringRef File,
                   const SchedOptions &Opts);

} // namespace isochron

#endif
