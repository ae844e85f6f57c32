/// \file
/// Emits the host's loops over a GPU plan, and the kernels that they launch.
#ifndef ISOCHRON_LIB_CODEGEN_GPUKERNELS_H
#define ISOCHRON_LIB_CODEGEN_GPUKERNELS_H

#include "GpuModule.h"
#include "GpuProgram.h"

namespace isochron {

/// What a launch needs. All are values of the host.
struct LaunchSite {
  GpuModule &Module;
  llvm::Value *Region, *NeedsHost;
  /// The arrays are the device's. One that lives in registers has no base.
  Bindings Values;
};

void emitLaunches(llvm::IRBuilderBase &B, const GpuLevel &Host,
                  const LaunchSite &Site, const Evaluator &Values);

/// The number of launches that emitLaunches() would make, as an i64.
llvm::Value *emitLaunchCount(llvm::IRBuilderBase &B, const GpuLevel &Host,
                             const Evaluator &Values);

} // namespace isochron

#endif
