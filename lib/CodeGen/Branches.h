/// \file
/// Structured control flow. The builder is always at the end of a block.
#ifndef ISOCHRON_LIB_CODEGEN_BRANCHES_H
#define ISOCHRON_LIB_CODEGEN_BRANCHES_H

#include "llvm/IR/IRBuilder.h"

namespace isochron {

using Emission = llvm::function_ref<void()>;

void emitIf(llvm::IRBuilderBase &B, llvm::Value *Condition, Emission Then,
            Emission Else = nullptr);

/// The value of \p Then if \p Condition holds, and otherwise zero.
llvm::Value *emitOrZero(llvm::IRBuilderBase &B, llvm::Value *Condition,
                        llvm::function_ref<llvm::Value *()> Then);

/// Runs \p Body from \p Low to \p High, included, and returns the first value
/// that it did not run.
llvm::Value *emitCount(llvm::IRBuilderBase &B, llvm::Value *Low,
                       llvm::Value *High, int64_t Stride,
                       llvm::function_ref<void(llvm::Value *)> Body);

/// A stack slot in the entry block of the current function.
llvm::AllocaInst *emitSlot(llvm::IRBuilderBase &B, llvm::Type *Ty);

} // namespace isochron

#endif
