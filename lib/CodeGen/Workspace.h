/// \file
/// Sizes a nest's buffers and gets memory for them from the runtime.
#ifndef ISOCHRON_LIB_CODEGEN_WORKSPACE_H
#define ISOCHRON_LIB_CODEGEN_WORKSPACE_H

#include "StepEmitter.h"

namespace isochron {

/// Calls a function of Runtime/Tiles.h, declaring it as the arguments suggest.
llvm::Value *callRuntime(llvm::IRBuilderBase &B, llvm::StringRef Name,
                         llvm::Type *Result,
                         llvm::ArrayRef<llvm::Value *> Arguments);

/// Fills in the shape of \p Layout, and returns the size of \p Storage.
llvm::Value *emitLayout(llvm::IRBuilderBase &B, Evaluator &Values,
                        const Buffer &Storage, BufferLayout &Layout);

struct Workspace {
  /// The runtime's record; null if the nest needs no heap and no threads.
  llvm::Value *Record = nullptr;
  llvm::Value *PrivateArea = nullptr;
};

/// Fills in the layouts and the shared area of \p Nest. Branches to \p Bail if
/// the memory cannot be had, or if \p NeedsThreads and there is only one.
/// \p Cycles, the nest's work, is null unless it has
/// threads.
Workspace emitAcquire(llvm::IRBuilderBase &B, NestContext &Nest,
                      Evaluator &Values, llvm::Value *Cycles, bool NeedsThreads,
                      llvm::BasicBlock *Bail);

void emitRelease(llvm::IRBuilderBase &B, const Workspace &Space);

} // namespace isochron

#endif
