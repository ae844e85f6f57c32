/// \file
/// Keeps generated functions out of the module until LLVM has finished
/// optimising it: a second round would cost compile time and undo the plan.
#ifndef ISOCHRON_PLUGIN_GENERATEDCODE_H
#define ISOCHRON_PLUGIN_GENERATEDCODE_H

#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace isochron {

/// An empty module with the context, target and data layout of \p Like.
std::unique_ptr<llvm::Module> makeSideModule(const llvm::Module &Like);

/// Whether an earlier run put \p F into its module.
bool isGenerated(const llvm::Function &F);

class GeneratedCode {
public:
  /// Takes the code of the nest at \p Location, and returns the declaration by
  /// which \p Host can call \p Entry, a function of \p Code.
  llvm::Function *adopt(std::unique_ptr<llvm::Module> Code,
                        llvm::Function &Entry, llvm::Function &Host,
                        llvm::DebugLoc Location);

  /// Defines, as internal functions of \p M, the declarations that are still
  /// there and the runtime that they need. Returns whether there were any.
  bool linkInto(llvm::Module &M, llvm::FunctionPassManager &CleanUp,
                llvm::FunctionAnalysisManager &FAM);

private:
  struct Nest {
    std::unique_ptr<llvm::Module> Code;
    llvm::DebugLoc Location;
  };
  std::vector<Nest> Nests;
};

} // namespace isochron

#endif
