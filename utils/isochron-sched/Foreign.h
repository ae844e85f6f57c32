/// \file
/// Rewrites other tools' files in the notation of Model/Reader.h.
#ifndef ISOCHRON_SCHED_FOREIGN_H
#define ISOCHRON_SCHED_FOREIGN_H

#include "llvm/Support/Error.h"

namespace isochron {

struct Translation {
  std::string Text;
  /// The text gives no order. Each instance writes a cell of its own, and reads
  /// the cells of the instances that must precede it.
  bool IsSingleAssignment = false;
};

/// Whether \p Text is meant as JSON, as Polly's JSCoP files are.
bool looksLikeJscop(llvm::StringRef Text);
llvm::Expected<Translation> translateJscop(llvm::StringRef Text);

/// Whether \p Text is isl's YAML for schedule constraints.
bool looksLikeConstraints(llvm::StringRef Text);
llvm::Expected<Translation> translateConstraints(llvm::StringRef Text);

} // namespace isochron

#endif
