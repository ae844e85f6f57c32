/// \file
/// A nest may be large and yet have a loop too short for its plan.
#ifndef ISOCHRON_LIB_CODEGEN_SHAPETEST_H
#define ISOCHRON_LIB_CODEGEN_SHAPETEST_H

#include "Evaluator.h"
#include "Program.h"

namespace isochron {

/// Emits an i1 that says whether the loops of \p Work are long enough to fill
/// the gangs of \p P and to repay its packs, or else leave it still faster.
llvm::Value *emitShapeTest(llvm::IRBuilderBase &B, Evaluator &Values,
                           const Plan &P, const WorkEstimate &Work);

} // namespace isochron

#endif
