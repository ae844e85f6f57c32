/// \file
/// Copies a loop into a function that runs any range of its iterations.
#ifndef ISOCHRON_LIFT_ROWFUNCTION_H
#define ISOCHRON_LIFT_ROWFUNCTION_H

#include "llvm/Analysis/LoopInfo.h"

namespace isochron {

/// Adds a runtime::RowWork to \p Code, whose frame is a structure of the
/// live-ins that liftNest finds for \p L. The first phi of \p L must count down
/// its iterations. Fails if the iterations share more than memory and counters.
llvm::Expected<llvm::Function *>
makeRowFunction(llvm::Loop &L, llvm::FunctionAnalysisManager &FAM,
                llvm::Module &Code);

/// Lets the loops of \p L, which has been diverted, be candidates again.
void reopenFallBack(llvm::Loop &L);

} // namespace isochron

#endif
