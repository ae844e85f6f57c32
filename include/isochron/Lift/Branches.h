/// \file
/// Structured control flow and calls. The builder is always at the end of a
/// block.
#ifndef ISOCHRON_LIFT_BRANCHES_H
#define ISOCHRON_LIFT_BRANCHES_H

#include "llvm/IR/IRBuilder.h"

namespace isochron {

using Emission = llvm::function_ref<void()>;

void emitIf(llvm::IRBuilderBase &B, llvm::Value *Condition, Emission Then,
            Emission Else = nullptr);

/// Continues in a new block if \p Condition holds, and else at \p Otherwise.
void continueIf(llvm::IRBuilderBase &B, llvm::Value *Condition,
                llvm::BasicBlock *Otherwise, llvm::MDNode *Weights = nullptr);

/// The value of \p Then if \p Condition holds, and else \p Otherwise or zero.
llvm::Value *emitValueIf(llvm::IRBuilderBase &B, llvm::Value *Condition,
                         llvm::function_ref<llvm::Value *()> Then,
                         llvm::Value *Otherwise = nullptr,
                         llvm::MDNode *Weights = nullptr);

/// Runs \p Body from \p Low to \p High, included, and returns the first value
/// that it did not run.
llvm::Value *emitCount(llvm::IRBuilderBase &B, llvm::Value *Low,
                       llvm::Value *High, int64_t Stride,
                       llvm::function_ref<void(llvm::Value *)> Body);

/// A stack slot in the entry block of the current function.
llvm::AllocaInst *emitSlot(llvm::IRBuilderBase &B, llvm::Type *Ty);

/// Calls a function of the runtime, declaring it as the arguments suggest.
llvm::Value *callRuntime(llvm::IRBuilderBase &B, llvm::StringRef Name,
                         llvm::Type *Result,
                         llvm::ArrayRef<llvm::Value *> Arguments);

} // namespace isochron

#endif
