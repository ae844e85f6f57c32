/// \file
/// Repeats a scalar instruction across vector lanes, with the same bits.
#ifndef ISOCHRON_CODEGEN_WIDEN_H
#define ISOCHRON_CODEGEN_WIDEN_H

#include "llvm/IR/IRBuilder.h"

namespace isochron {

/// Emits what \p Payload computes from \p Operands, each a scalar or a vector
/// of \p Lanes elements. The result is a scalar if all of them are and \p Mask
/// is not a vector.
///
/// \p Mask, an i1 or a vector of them, may be null for "all". Where it is false
/// the operands may be poison, and nothing traps or sets errno. New blocks may
/// be added; the builder is left at the end of the last.
llvm::Value *emitWidened(llvm::IRBuilderBase &B,
                         const llvm::Instruction &Payload,
                         llvm::ArrayRef<llvm::Value *> Operands, unsigned Lanes,
                         llvm::Value *Mask);

} // namespace isochron

#endif
