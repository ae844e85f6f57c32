/// \file
/// Writes self-contained HTML pages, in which users' text stays text.
#ifndef ISOCHRON_REPORT_HTML_H
#define ISOCHRON_REPORT_HTML_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/raw_ostream.h"

namespace isochron {

/// \p Text as HTML, with invalid UTF-8 replaced.
std::string escapeHtml(const llvm::Twine &Text);

/// Writes <Tag>Text</Tag>.
void writeElement(llvm::raw_ostream &OS, llvm::StringRef Tag,
                  const llvm::Twine &Text);

/// Writes \p Text, preformatted, folded away under \p Title.
void writeFolded(llvm::raw_ostream &OS, llvm::StringRef Title,
                 llvm::StringRef Text);

/// Writes a whole page around \p Body, which is HTML.
void writePage(llvm::raw_ostream &OS, llvm::StringRef Title,
               llvm::StringRef Body);

} // namespace isochron

#endif
