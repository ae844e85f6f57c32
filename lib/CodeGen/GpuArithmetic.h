/// \file
/// Which operations a kernel may have, and what they become there.
#ifndef ISOCHRON_LIB_CODEGEN_GPUARITHMETIC_H
#define ISOCHRON_LIB_CODEGEN_GPUARITHMETIC_H

#include "isochron/Lift/Bindings.h"
#include "isochron/Model/Model.h"
#include "llvm/IR/Function.h"

namespace isochron {

/// What the operations of a nest ask of the device.
struct DeviceNeeds {
  /// Some arguments of its calls are for the CPU code alone: those that set
  /// errno, and huge angles.
  bool MayNeedHost = false;
  /// Some floating-point result must be exact.
  bool IsStrict = false;
};

/// Refuses a nest with an operation for which the GPU may give other bits.
llvm::Expected<DeviceNeeds> findDeviceNeeds(const Model &M,
                                            const Bindings &Values);

/// Leaves no choice in the arithmetic of \p Kernel to the target, and no call
/// of a library. \p Fuses says whether the host fuses llvm.fmuladd. The kernel
/// writes the i64 at \p NeedsHost if the CPU code must run after all.
void pinArithmetic(llvm::Function &Kernel, bool Fuses, llvm::Value *NeedsHost);

} // namespace isochron

#endif
