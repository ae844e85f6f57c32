/// \file
/// A lifted nest in the user's function.
#ifndef ISOCHRON_LIB_PLUGIN_NESTSITE_H
#define ISOCHRON_LIB_PLUGIN_NESTSITE_H

#include "isochron/Lift/LiftedNest.h"
#include "isochron/Model/Plan.h"
#include "isochron/Plugin/Options.h"

namespace isochron {

struct NestSite {
  LiftedNest &Nest;
  llvm::Function &Host;
  llvm::DebugLoc Location;
  llvm::FunctionAnalysisManager &FAM;
  const Options &Opts;

  /// Calls \p Print under a heading, if the options ask for \p What.
  void show(Printed What, llvm::StringRef Title,
            llvm::function_ref<void()> Print) const;

  /// Has the program report \p Event, if the options ask for a trace.
  void emitTrace(llvm::IRBuilderBase &B, const llvm::Twine &Event) const;

  /// Whether the size test of \p P fails whatever the parameters.
  bool isAlwaysTooSmall(const Plan &P) const;

  /// Fails unless \p Code is valid and can be linked into the host's module.
  llvm::Error verify(const llvm::Module &Code) const;

  /// Has the host try \p Generated first, if it passes the size test of \p P.
  void divertTo(llvm::Function *Generated, const Plan &P) const;
};

inline llvm::SmallVector<llvm::Value *> argumentsOf(llvm::Function &F) {
  return llvm::SmallVector<llvm::Value *>(llvm::make_pointer_range(F.args()));
}

} // namespace isochron

#endif
