/// \file
/// Shares the iterations of a loop among threads, and keeps its body as it is.
#ifndef ISOCHRON_PLUGIN_ROWTHREADS_H
#define ISOCHRON_PLUGIN_ROWTHREADS_H

#include "isochron/Lift/LiftedNest.h"
#include "isochron/Plugin/GeneratedCode.h"
#include "isochron/Plugin/Options.h"

namespace isochron {

/// Puts a threaded copy before \p C, a loop that emitCellLoops has made. Its
/// dependences are those of the lifted nest, in which polynomial conditions are
/// predicates, so they cover the exact ones. \p Tighten is given the copy's
/// function. After a refusal the host is unchanged.
llvm::Error shareRows(const Candidate &C, llvm::FunctionAnalysisManager &FAM,
                      const Options &Opts, GeneratedCode &Output,
                      llvm::function_ref<void(llvm::Function &)> Tighten);

} // namespace isochron

#endif
