/// \file
/// Sizes a nest's buffers and gets memory for them from the runtime.
#ifndef ISOCHRON_LIB_CODEGEN_WORKSPACE_H
#define ISOCHRON_LIB_CODEGEN_WORKSPACE_H

#include "SizeTable.h"
#include "StepEmitter.h"

namespace isochron {

/// A constant that holds \p Fields, named after the current function.
llvm::GlobalVariable *emitRecord(llvm::IRBuilderBase &B, llvm::StringRef Suffix,
                                 llvm::ArrayRef<llvm::Constant *> Fields);

/// Appends \p Length for each row that a band can have.
void appendPerRow(llvm::IRBuilderBase &B,
                  llvm::SmallVectorImpl<llvm::Constant *> &Fields,
                  const PlanNode &Tiles, int64_t TileExtent::*Length);

/// Fills in the shape of \p Layout, and returns the size of \p Storage. Any
/// \p TileSizes replace the extents of the dimensions that follow a tile.
llvm::Value *emitLayout(llvm::IRBuilderBase &B, Evaluator &Values,
                        const Buffer &Storage, BufferLayout &Layout,
                        llvm::ArrayRef<llvm::Value *> TileSizes = {});

struct Workspace {
  /// The runtime's record; null if the nest needs no heap and no threads.
  llvm::Value *Record = nullptr;
  llvm::Value *PrivateArea = nullptr;
};

/// Fills in the layouts and the shared area of \p Nest. Branches to \p Bail if
/// the memory cannot be had, or \p LeastThreads cannot.
/// \p Cycles, the nest's work, is null unless it has threads.
Workspace emitAcquire(llvm::IRBuilderBase &B, NestContext &Nest,
                      Evaluator &Values, const SizeTable &Sizes,
                      llvm::Value *Cycles, int64_t LeastThreads,
                      llvm::BasicBlock *Bail);

void emitRelease(llvm::IRBuilderBase &B, const Workspace &Space);

} // namespace isochron

#endif
