/// \file
/// Kernels whose threads share operands. For c[y][x] += a[y][k] * b[k][x]:
///
///   load this thread's cells of c into registers
///   for each chunk of k:
///     together, fetch the block's parts of a and b into shared memory
///     barrier
///     for k in the chunk: update the registers
///     barrier
///   store the registers
///
/// Each cell still sees its updates in their order.
#ifndef ISOCHRON_LIB_CODEGEN_GPUSTAGED_H
#define ISOCHRON_LIB_CODEGEN_GPUSTAGED_H

#include "GpuModule.h"
#include "GpuProgram.h"

namespace isochron {

/// Fills in \p L, whose model holds the instances of one launch of \p Kernel.
void lowerStaged(Level &L, const PlanNode &Kernel, const Staging &Layout);

/// Emits the block of \p Kernel whose start \p Values has bound.
void emitStaged(llvm::IRBuilderBase &B, const Level &L, const PlanNode &Kernel,
                Bindings Arrays, Evaluator &Values, const ThreadPlace &Place);

/// The number of threads along each row of a kernel or a phase.
llvm::SmallVector<int64_t, 4> threadsAlong(const PlanNode &Tiles);

/// Splits a thread's number into its coordinates, the last changing fastest.
/// \p Counts are powers of two.
llvm::SmallVector<llvm::Value *, 4> splitThread(llvm::IRBuilderBase &B,
                                                llvm::Value *Thread,
                                                llvm::ArrayRef<int64_t> Counts);

} // namespace isochron

#endif
