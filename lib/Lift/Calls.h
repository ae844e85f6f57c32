/// \file
/// The calls that a modelled nest may contain.
#ifndef ISOCHRON_LIFT_CALLS_H
#define ISOCHRON_LIFT_CALLS_H

#include "llvm/IR/InstrTypes.h"

namespace isochron::lift {

/// The values that a call may leave in errno, as a bit mask.
enum ErrnoValues : unsigned {
  NoErrno = 0,
  DomainError = 1,
  RangeError = 2,
  EitherError = DomainError | RangeError
};

/// Whether \p Call only informs the optimiser.
bool isIgnorable(const llvm::CallBase &Call);

/// What \p Call may do to errno, if it is a function of its arguments that
/// always returns and has no other effect.
std::optional<ErrnoValues> classifyCall(const llvm::CallBase &Call);

/// NoErrno for anything but a call that classifyCall accepts.
ErrnoValues errnoValuesOf(const llvm::Instruction &I);

/// What all the calls in \p F together may leave in errno.
ErrnoValues errnoValuesOf(const llvm::Function &F);

llvm::FunctionCallee declareIn(llvm::Module &M, const llvm::Function &Callee);

} // namespace isochron::lift

#endif
