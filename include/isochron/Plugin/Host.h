/// \file
/// What the function around a nest, its host, means for generated code.
#ifndef ISOCHRON_PLUGIN_HOST_H
#define ISOCHRON_PLUGIN_HOST_H

#include "isochron/Mapping/Machine.h"
#include "isochron/Plugin/Levels.h"
#include "llvm/IR/PassManager.h"

namespace isochron {

/// \p Base, changed by the annotations "isochron:SETTINGS" on \p Host.
llvm::Expected<Options> applyAnnotations(Options Base,
                                         const llvm::Function &Host);

/// Why no nest of \p Host may be transformed; empty if they may.
llvm::StringRef findObstacle(llvm::Function &Host,
                             llvm::FunctionAnalysisManager &FAM);

/// Gives \p Generated the instruction set, floating-point rules and hardening
/// of \p Host, and returns the machine that it will run on. With \p Raised,
/// it has that level's instructions too.
Machine inheritTarget(llvm::Function &Generated, const llvm::Function &Host,
                      llvm::FunctionAnalysisManager &FAM, const Options &Opts,
                      const Level *Raised = nullptr);

/// Drops the attributes that a call of generated code makes untrue.
void dropStaleAttributes(llvm::Function &Host);

} // namespace isochron

#endif
