/// \file
/// Adds versions of a nest for wider vectors than its host may assume. They
/// share the guards, and each is a function that takes only scalars:
///
///   if (processor level >= 4) return version4(sizes, arrays, inputs);
///   if (processor level >= 3) return version3(sizes, arrays, inputs);
///   the baseline version, or else the original loops;
#ifndef ISOCHRON_PLUGIN_DISPATCH_H
#define ISOCHRON_PLUGIN_DISPATCH_H

#include "isochron/CodeGen/NestEmitter.h"
#include "isochron/Plugin/Levels.h"
#include "llvm/IR/PassManager.h"

namespace isochron {

struct WideVersion {
  const Level *For;
  Plan Chosen;
  llvm::Function *Code;
};

struct Versions {
  /// Narrowest first.
  std::vector<WideVersion> Wide;
  /// If not, older processors run the original loops.
  bool HasBaseline = false;
};

/// A nest whose guards have been emitted.
struct DispatchRequest {
  const Model &M;
  llvm::ArrayRef<Dependence> Deps;
  const Bindings &Values;
  const llvm::Function &Host;
  const Options &Opts;
  const Machine &BaselineTarget;
  const Plan &Baseline;
  bool IsBaselineProfitable;
  /// Maps the nest to another machine.
  llvm::function_ref<llvm::Expected<Plan>(const Machine &)> Map;
  /// Emits what is to happen once the version of that name has been chosen.
  llvm::function_ref<void(llvm::IRBuilderBase &, llvm::StringRef)> OnChoice;
};

/// Emits the versions that are worth their compile time and, at the end of the
/// builder's block, code that returns the result of the widest one that can
/// run. The builder is left where none can. The caller emits the baseline
/// there, if the result has one.
Versions emitWideVersions(llvm::IRBuilderBase &B,
                          const DispatchRequest &Request,
                          llvm::FunctionAnalysisManager &FAM);

/// The end of a remark; empty if there is no wide version.
std::string describeVersions(const Versions &Emitted);

} // namespace isochron

#endif
