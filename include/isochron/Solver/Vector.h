/// \file
/// Short integer vectors.
#ifndef ISOCHRON_SOLVER_VECTOR_H
#define ISOCHRON_SOLVER_VECTOR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>
#include <vector>

namespace isochron {

using IntVector = llvm::SmallVector<int64_t, 8>;

/// The inner product, clamped to +-2^60, so that its sign is always right.
/// Missing trailing entries are zero.
int64_t dot(llvm::ArrayRef<int64_t> A, llvm::ArrayRef<int64_t> B);

bool isZero(llvm::ArrayRef<int64_t> V);

/// The largest magnitude of an entry.
int64_t maxNorm(llvm::ArrayRef<int64_t> V);

IntVector negated(llvm::ArrayRef<int64_t> V);

/// Divides \p V by the greatest common divisor of its entries.
void makePrimitive(llvm::MutableArrayRef<int64_t> V);

/// Sorts \p Vectors and drops the repeats.
void sortUnique(std::vector<IntVector> &Vectors);

/// Makes \p V orthogonal to \p Normal by adding a multiple of \p Along, whose
/// product with Normal is positive, and rescaling. Returns false on overflow.
bool projectAlong(IntVector &V, llvm::ArrayRef<int64_t> Along,
                  llvm::ArrayRef<int64_t> Normal);

/// Returns a basis of the vectors of \p Size entries that are orthogonal to all
/// of \p Rows, or nothing on overflow. Unit vectors that qualify are in it, in
/// their order.
std::optional<std::vector<IntVector>> findKernel(llvm::ArrayRef<IntVector> Rows,
                                                 unsigned Size);

} // namespace isochron

#endif
