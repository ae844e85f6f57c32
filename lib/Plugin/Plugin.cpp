/// \file
/// Puts Isochron into LLVM's pass pipelines.

#include "isochron/Plugin/NestSearch.h"
#include "llvm-c/Core.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/xxhash.h"
#include <dlfcn.h>

using namespace llvm;

namespace isochron {

static PreservedAnalyses preservedIf(bool Unchanged) {
  return Unchanged ? PreservedAnalyses::all() : PreservedAnalyses::none();
}

namespace {

struct IsochronPass : PassInfoMixin<IsochronPass> {
  Options Opts;
  std::shared_ptr<ModuleOutput> Output;

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) const {
    rationBudgets(Opts.Ration, xxh3_64bits(F.getName()));
    return preservedIf(!transformFunction(F, FAM, Opts, *Output));
  }
  /// Lets it say why an optnone function is left alone.
  static bool isRequired() { return true; }
  static StringRef name() { return "IsochronPass"; }
};

struct IsochronFinishPass : PassInfoMixin<IsochronFinishPass> {
  FunctionPassManager CleanUp;
  std::string ReportFolder;
  std::shared_ptr<ModuleOutput> Output;

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) {
    if (Error Failure = Output->Report.write(M, ReportFolder))
      M.getContext().emitError("isochron: cannot write the report: " +
                               toString(std::move(Failure)));
    auto &Proxy = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M);
    return preservedIf(!Output->Code.linkInto(M, CleanUp, Proxy.getManager()));
  }
  static bool isRequired() { return true; }
  static StringRef name() { return "IsochronFinishPass"; }
};

} // namespace

[[noreturn]] static void reject(const Twine &Where, Error Cause) {
  reportFatalUsageError("isochron: in " + Where + ": " +
                        toString(std::move(Cause)));
}

static IsochronFinishPass makeFinishPass(PassBuilder &PB, const Options &Opts,
                                         std::shared_ptr<ModuleOutput> Output) {
  FunctionPassManager CleanUp;
  if (Error Failure = PB.parsePassPipeline(CleanUp, Opts.CleanUp))
    reject("-isochron-clean-up", std::move(Failure));
  return {{}, std::move(CleanUp), Opts.ReportFolder, std::move(Output)};
}

/// -passes=isochron, or isochron<SETTINGS>.
static void registerNamedPass(PassBuilder &PB) {
  PB.registerPipelineParsingCallback(
      [&PB](StringRef Name, ModulePassManager &MPM,
            ArrayRef<PassBuilder::PipelineElement>) {
        if (!PassBuilder::checkParametrizedPassName(Name, PassName))
          return false;
        StringRef Settings = Name.split('<').second.rsplit('>').first;
        Expected<Options> Opts = applySettings(optionsFromFlags(), Settings);
        if (!Opts)
          reject(Name, Opts.takeError());
        auto Output = std::make_shared<ModuleOutput>();
        MPM.addPass(
            createModuleToFunctionPassAdaptor(IsochronPass{{}, *Opts, Output}));
        MPM.addPass(makeFinishPass(PB, *Opts, Output));
        return true;
      });
}

/// Nests are best seen after inlining, and before LICM and GVN turn array
/// traffic into scalar recurrences. The one extension point there is a Peephole
/// among several: the first to be built after CGSCCOptimizerLate.
static void extendDefaultPipelines(PassBuilder &PB) {
  struct Progress {
    bool FollowsInliner = false;
    std::shared_ptr<ModuleOutput> Unfinished;
  };
  auto State = std::make_shared<Progress>();
  PB.registerCGSCCOptimizerLateEPCallback(
      [State](CGSCCPassManager &, OptimizationLevel Level) {
        State->FollowsInliner =
            Level == OptimizationLevel::O2 || Level == OptimizationLevel::O3;
      });
  PB.registerPeepholeEPCallback(
      [State](FunctionPassManager &FPM, OptimizationLevel Level) {
        if (!std::exchange(State->FollowsInliner, false))
          return;
        if (!State->Unfinished)
          State->Unfinished = std::make_shared<ModuleOutput>();
        Options Opts = optionsFromFlags();
        Opts.SavesCompileTime = Level == OptimizationLevel::O2;
        FPM.addPass(IsochronPass{{}, Opts, State->Unfinished});
      });
  PB.registerOptimizerLastEPCallback([&PB, State](ModulePassManager &MPM,
                                                  OptimizationLevel,
                                                  ThinOrFullLTOPhase) {
    if (auto Output = std::exchange(State->Unfinished, nullptr))
      MPM.addPass(makeFinishPass(PB, optionsFromFlags(), Output));
  });
}

/// Another release of LLVM loads ours beside itself without complaint, and
/// would then hand us objects of another layout.
static void requireOwnLLVM() {
  void *Program = dlopen(nullptr, RTLD_LAZY);
  void *Theirs = dlsym(Program, "LLVMContextCreate");
  dlclose(Program);
  if (!Theirs || Theirs == reinterpret_cast<void *>(&LLVMContextCreate))
    return;
  errs() << "error: Isochron was built for LLVM " << LLVM_VERSION_MAJOR
         << ", and this program uses another release; use clang-"
         << LLVM_VERSION_MAJOR << " or isochron-cc\n";
  std::_Exit(EXIT_FAILURE);
}

} // namespace isochron

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  isochron::requireOwnLLVM();
  return {LLVM_PLUGIN_API_VERSION, "Isochron", ISOCHRON_VERSION,
          [](PassBuilder &PB) {
            isochron::registerNamedPass(PB);
            isochron::extendDefaultPipelines(PB);
          }};
}
