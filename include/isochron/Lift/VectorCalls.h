/// \file
/// The calls that can run on whole vectors.
#ifndef ISOCHRON_LIFT_VECTORCALLS_H
#define ISOCHRON_LIFT_VECTORCALLS_H

#include "llvm/IR/Instructions.h"

namespace isochron {

/// Whether \p Call is an intrinsic that gives each lane of a vector the same
/// bits as it gives a scalar. A transcendental function's vector form may come
/// from another library.
bool hasExactVectorForm(const llvm::CallInst &Call);

/// Whether \p Call is the C library's, which may set errno.
bool isLibrarySquareRoot(const llvm::CallInst &Call);

} // namespace isochron

#endif
