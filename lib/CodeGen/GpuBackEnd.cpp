#include "GpuModule.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

constexpr char PtxTriple[] = "nvptx64-nvidia-cuda";

/// Clang and opt have registered every target that LLVM was built with.
static const Target *findPtxTarget() {
  std::string Unused;
  return TargetRegistry::lookupTarget(Triple(PtxTriple), Unused);
}

bool isochron::hasPtxBackEnd() { return findPtxTarget(); }

void isochron::optimiseKernel(Function &Kernel) {
  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  PassBuilder PB;
  PB.registerModuleAnalyses(MAM);
  PB.registerFunctionAnalyses(FAM);
  PB.registerLoopAnalyses(LAM);
  PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);
  FunctionPassManager Passes;
  cantFail(PB.parsePassPipeline(Passes,
                                "sroa,early-cse<memssa>,simplifycfg,"
                                "instcombine<no-verify-fixpoint>,simplifycfg"));
  Passes.run(Kernel, FAM);
}

std::string isochron::emitPtx(Module &Kernels) {
  TargetOptions Options;
  Options.AllowFPOpFusion = FPOpFusion::Strict;
  // The oldest GPU that CUDA 13 knows; the driver compiles for newer ones.
  std::unique_ptr<TargetMachine> Machine(findPtxTarget()->createTargetMachine(
      Triple(PtxTriple), "sm_75", "+ptx70", Options, std::nullopt));
  Kernels.setTargetTriple(Machine->getTargetTriple());
  Kernels.setDataLayout(Machine->createDataLayout());
  SmallString<0> Text;
  raw_svector_ostream OS(Text);
  legacy::PassManager Passes;
  if (Machine->addPassesToEmitFile(Passes, OS, nullptr,
                                   CodeGenFileType::AssemblyFile))
    reportFatalInternalError("isochron: LLVM cannot write PTX");
  Passes.run(Kernels);
  return Text.str().str();
}
