/// \file
/// Turns the kernels of a nest into PTX and into twins for the emulator, both
/// from the same optimised function.
#ifndef ISOCHRON_LIB_CODEGEN_GPUMODULE_H
#define ISOCHRON_LIB_CODEGEN_GPUMODULE_H

#include "GpuArithmetic.h"
#include "llvm/IR/IRBuilder.h"

namespace isochron {

/// What the code of a kernel starts from. The numbers are i64.
struct ThreadPlace {
  llvm::Value *Block, *Thread, *Shared;
};

void emitBarrier(llvm::IRBuilderBase &B);

class GpuModule {
public:
  /// \p Fuses says whether the host fuses llvm.fmuladd.
  GpuModule(llvm::Function &Host, bool Fuses, DeviceNeeds Needs);

  /// The address of the runtime's gpu::Module.
  llvm::Constant *descriptor() const { return Descriptor; }

  struct KernelShape {
    unsigned Line = 0;
    int64_t Threads = 1, SharedBytes = 0;
  };

  /// Makes a kernel of what \p Body emits, which may use the host's values
  /// freely, and emits its launch. A kernel writes the i64 at \p NeedsHost if
  /// the CPU code must run after all.
  void emitLaunch(llvm::IRBuilderBase &B, llvm::Value *Region,
                  llvm::Value *Blocks, llvm::Value *NeedsHost,
                  KernelShape Shape,
                  llvm::function_ref<void(const ThreadPlace &)> Body);

  /// Compiles the kernels and fills in the descriptors.
  void finish();

private:
  struct Kernel {
    std::string Name;
    KernelShape Shape;
    /// Takes the block, the thread, shared memory, and then the arguments.
    llvm::Function *Body;
    llvm::GlobalVariable *Descriptor;
  };

  std::string compileToPtx() const;
  llvm::Constant *describe(const Kernel &K) const;

  llvm::Function &Host;
  bool Fuses;
  DeviceNeeds Needs;
  llvm::GlobalVariable *Descriptor;
  std::vector<Kernel> Kernels;
};

/// Has \p Body show the emulator each access to memory beyond its own stack.
void instrumentTwin(llvm::Function &Body);

/// In GpuBackEnd.cpp, which alone includes LLVM's pass and target headers.
bool hasPtxBackEnd();
void optimiseKernel(llvm::Function &Kernel);
/// Retargets \p Kernels.
std::string emitPtx(llvm::Module &Kernels);

} // namespace isochron

#endif
