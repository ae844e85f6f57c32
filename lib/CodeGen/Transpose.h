/// \file
/// Transposes a block of elements in registers, by perfect shuffles.
#ifndef ISOCHRON_LIB_CODEGEN_TRANSPOSE_H
#define ISOCHRON_LIB_CODEGEN_TRANSPOSE_H

#include "llvm/IR/IRBuilder.h"

namespace isochron {

/// Turns L vectors of R elements into R vectors of L. Both are powers of two,
/// and R is at most L.
llvm::SmallVector<llvm::Value *, 8>
toColumns(llvm::IRBuilderBase &B, llvm::ArrayRef<llvm::Value *> Lines);

/// The inverse of toColumns().
llvm::SmallVector<llvm::Value *, 16>
toLines(llvm::IRBuilderBase &B, llvm::ArrayRef<llvm::Value *> Columns);

} // namespace isochron

#endif
