/// \file
/// Rewrites other tools' files in the notation of Model/Reader.h.
#ifndef ISOCHRON_SCHED_FOREIGN_H
#define ISOCHRON_SCHED_FOREIGN_H

#include "llvm/Support/Error.h"

namespace isochron {

/// Whether \p Text is a JSON object, as Polly's JSCoP files are.
bool looksLikeJscop(llvm::StringRef Text);
llvm::Expected<std::string> translateJscop(llvm::StringRef Text);

/// Whether \p Text is isl's YAML for schedule constraints.
bool looksLikeConstraints(llvm::StringRef Text);

/// In the result each instance writes a cell of its own, and reads the cells of
/// the instances that must precede it.
llvm::Expected<std::string> translateConstraints(llvm::StringRef Text);

} // namespace isochron

#endif
