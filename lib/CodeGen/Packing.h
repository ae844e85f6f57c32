/// \file
/// Lays out the buffer that holds an operand for one tile.
///
///   for i, j, k in the box: C[i][j] += (alpha * A[i][k]) * B[j][k];
///
/// with both factors packed and j in the lanes becomes
///
///   for i, k: P[i][k] = alpha * A[i][k];
///   for j, k: Q[k][j] = B[j][k];
///   for i, j, k: C[i][j] += P[i][k] * Q[k][j];
#ifndef ISOCHRON_LIB_CODEGEN_PACKING_H
#define ISOCHRON_LIB_CODEGEN_PACKING_H

#include "Program.h"

namespace isochron {

struct Pack {
  Buffer Layout;
  /// The subscripts of the buffer, one for each iterator that the value uses.
  llvm::SmallVector<AffineForm, 3> Subscripts;
  /// One bit for each of those iterators.
  uint32_t Iterators = 0;
  /// The dimensions in the order of the loops that fill the buffer.
  llvm::SmallVector<unsigned, 3> LoopOrder;
};

/// The operations that must run for \p Roots, in order.
std::vector<unsigned> sliceOf(llvm::ArrayRef<Operation> Body,
                              llvm::ArrayRef<unsigned> Roots);

/// Plans the pack of \p Value for \p Variant, a child of \p Tiles, which is
/// inside the loops \p Outer.
Pack designPack(const Model &M, OperationRef Value, const PlanNode &Tiles,
                const PlanNode &Variant, llvm::ArrayRef<Row> Outer);

} // namespace isochron

#endif
