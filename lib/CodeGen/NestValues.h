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

constexpr int WorkScale = 1024;

/// An i64 that is WorkScale times the work. The lengths of an empty nest are
/// meaningless, and harmless.
llvm::Value *emitWork(llvm::IRBuilderBase &B, Evaluator &Values,
                      const WorkEstimate &Work);

using Captures = llvm::MapVector<llvm::Value *, llvm::SmallVector<llvm::Use *>>;

/// The values of other functions that \p Outlined use, and where.
Captures findCaptures(llvm::ArrayRef<llvm::Function *> Outlined);

} // namespace isochron

#endif
