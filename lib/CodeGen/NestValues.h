/// \file
/// What the emitters of whole nests share.
#ifndef ISOCHRON_LIB_CODEGEN_NESTVALUES_H
#define ISOCHRON_LIB_CODEGEN_NESTVALUES_H

#include "Evaluator.h"
#include "Program.h"
#include "llvm/ADT/MapVector.h"

namespace isochron {

void bindParameters(Evaluator &Values, const Model &M,
                    llvm::ArrayRef<llvm::Value *> Parameters);

/// A float; the lengths of an empty nest are meaningless, and harmless.
llvm::Value *emitWork(llvm::IRBuilderBase &B, Evaluator &Values,
                      const WorkEstimate &Work);

using Captures = llvm::MapVector<llvm::Value *, llvm::SmallVector<llvm::Use *>>;

/// The values of other functions that \p Outlined use, and where.
Captures findCaptures(llvm::ArrayRef<llvm::Function *> Outlined);

} // namespace isochron

#endif
