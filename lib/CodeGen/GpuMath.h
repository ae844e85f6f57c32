/// \file
/// Elementary functions for kernels, which have no library. They are plain
/// arithmetic, so the emulator computes them as a GPU does.
#ifndef ISOCHRON_LIB_CODEGEN_GPUMATH_H
#define ISOCHRON_LIB_CODEGEN_GPUMATH_H

#include "llvm/IR/IRBuilder.h"

namespace isochron {

struct DeviceResult {
  llvm::Value *Result = nullptr;
  /// An i1 that says that only the CPU code will do; null for never.
  llvm::Value *NeedsHost = nullptr;
};

/// Whether \p Call is a function known here, may be approximate, and sets no
/// errno.
bool canApproximate(const llvm::CallInst &Call);

/// The approximation of such a call needs the host for a huge argument.
bool takesAngle(const llvm::CallInst &Call);

/// \p B must have no fast-math flags.
DeviceResult emitApproximation(llvm::IRBuilderBase &B,
                               const llvm::CallInst &Call, bool Fuses);

inline llvm::Value *emitMultiplyAdd(llvm::IRBuilderBase &B, llvm::Value *X,
                                    llvm::Value *Y, llvm::Value *Z,
                                    bool Fuses) {
  return Fuses ? B.CreateFMA(X, Y, Z) : B.CreateFAdd(B.CreateFMul(X, Y), Z);
}

} // namespace isochron

#endif
