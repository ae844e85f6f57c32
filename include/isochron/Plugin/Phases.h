/// \file
/// Takes one candidate through every phase, in order.
#ifndef ISOCHRON_PLUGIN_PHASES_H
#define ISOCHRON_PLUGIN_PHASES_H

#include "isochron/Lift/LiftedNest.h"
#include "isochron/Plugin/GeneratedCode.h"
#include "isochron/Plugin/Options.h"

namespace isochron {

/// The refusal of a nest that is so small that its parts are too.
struct TooSmall : llvm::ErrorInfo<TooSmall> {
  static char ID;

  void log(llvm::raw_ostream &OS) const override {
    OS << "it is too small to repay a new version";
  }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }
};

/// Generates a faster version of \p C into \p Output and has the host try it
/// first:
///
///   if (!(large enough && generated(live-ins)))
///     the original nest;
///
/// Returns what the new version does. After a refusal the host is unchanged.
/// If a report is wanted, HTML is added to \p Explanation in either case.
llvm::Expected<std::string> transformNest(const Candidate &C,
                                          llvm::FunctionAnalysisManager &FAM,
                                          const Options &Opts,
                                          GeneratedCode &Output,
                                          std::string &Explanation);

} // namespace isochron

#endif
