/// \file
/// Writes a scheduled program as C.
#ifndef ISOCHRON_SCHED_LOOPNEST_H
#define ISOCHRON_SCHED_LOOPNEST_H

#include "Program.h"

namespace isochron {

/// Returns a translation unit that defines `compute`, whose loops run the
/// instances of \p P at \p When. Fails if a name of \p P cannot be used in C.
llvm::Expected<std::string> writeLoopNest(const Program &P, const Times &When);

/// Whether C, or the text that is written around a nest, has a use for it.
bool isReservedInC(llvm::StringRef Name);

/// Declares the function of a statement, unless it is a macro.
std::string declareStatement(const std::string &Name, unsigned Depth);

} // namespace isochron

#endif
