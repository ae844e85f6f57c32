/// \file
/// Emits a GPU plan: kernels as PTX, and the host code that drives them.
#ifndef ISOCHRON_CODEGEN_GPUEMITTER_H
#define ISOCHRON_CODEGEN_GPUEMITTER_H

#include "isochron/CodeGen/NestEmitter.h"
#include "isochron/Mapping/GpuMapper.h"

namespace isochron {

/// Emits, at the end of the builder's block, code that tries to run the nest on
/// the device, and returns an i1 that says whether it did. If it did not, the
/// program's data is untouched. \p Original and \p HostCycles are what
/// mapToGpu was given.
///
/// The functions of Runtime/Gpu/Offload.h are declared in the current module.
/// A refusal completes "it stays on the CPU: ...", and has emitted nothing.
llvm::Expected<llvm::Value *>
emitOffload(llvm::IRBuilderBase &B, const Model &Original, const GpuPlan &P,
            llvm::ArrayRef<double> HostCycles, const Bindings &Values,
            const EmitOptions &Options);

} // namespace isochron

#endif
