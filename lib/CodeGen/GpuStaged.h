/// \file
/// Kernels whose threads share operands. For c[y][x] += a[y][k] * b[k][x]:
///
///   load this thread's cells of c into registers
///   for each chunk of k:
///     fetch this thread's share of the next chunk of a and b into registers
///     for k in the chunk: read a and b from shared memory, and update c
///     move what was fetched into shared memory
///     barrier
///   store the registers
///
/// Each cell still sees its updates in their order, and the updates hide the
/// wait for the fetch. Neighbouring threads take neighbouring points, so a
/// thread's own are far apart; shared memory brings them together.
#ifndef ISOCHRON_LIB_CODEGEN_GPUSTAGED_H
#define ISOCHRON_LIB_CODEGEN_GPUSTAGED_H

#include "GpuModule.h"
#include "GpuProgram.h"

namespace isochron {

/// Which of a thread's accumulators, or of its fetched cells, a step uses.
constexpr char MemberName[] = "#member";
/// Which of a thread's points along a row it uses.
inline std::string memberName(unsigned Row) {
  return MemberName + std::to_string(Row);
}
/// The last value of the chunk.
constexpr char ChunkEndName[] = "#end";

/// Fills in \p L, whose model holds the instances of one launch of \p Kernel.
/// Registers become arrays of the model, after its own: the accumulators, and
/// for each operand the cells fetched and the cells in use.
void lowerStaged(GpuLevel &L, const PlanNode &Kernel);

/// Emits the block of \p Kernel whose start \p Values has bound.
void emitStaged(llvm::IRBuilderBase &B, const GpuLevel &L,
                const PlanNode &Kernel, Bindings Arrays, Evaluator &Values,
                const ThreadPlace &Place);

/// The number of threads along each row of a kernel or a phase.
llvm::SmallVector<int64_t, 4> threadsAlong(const PlanNode &Tiles);

/// Splits a thread's number into its coordinates, the last changing fastest.
/// \p Counts are powers of two.
llvm::SmallVector<llvm::Value *, 4> splitThread(llvm::IRBuilderBase &B,
                                                llvm::Value *Thread,
                                                llvm::ArrayRef<int64_t> Counts);

} // namespace isochron

#endif
