/// \file
/// The page that -isochron-report writes for one source file.
#ifndef ISOCHRON_PLUGIN_SOURCEREPORT_H
#define ISOCHRON_PLUGIN_SOURCEREPORT_H

#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include <map>

namespace isochron {

/// What became of a loop, or of a run of loops that were transformed together.
struct Verdict {
  const llvm::Function *Host = nullptr;
  /// Null without line tables.
  llvm::DebugLoc Start, End;
  bool IsTransformed = false;
  std::string Text;
  /// HTML, from the phases that the nest reached.
  std::string Explanation;
};

class SourceReport {
public:
  void add(const Verdict &V);

  /// Writes the page into \p Folder, unless \p M has no nest. Its name holds a
  /// hash of the source's path and of the page, so only an equal page is ever
  /// replaced.
  llvm::Error write(const llvm::Module &M, llvm::StringRef Folder);

private:
  struct Section {
    std::string Title, Summary, Html;
  };
  /// By line.
  std::multimap<unsigned, Section> Sections;
};

} // namespace isochron

#endif
