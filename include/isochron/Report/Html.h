/// \file
/// Writes self-contained HTML pages, in which users' text stays text.
#ifndef ISOCHRON_REPORT_HTML_H
#define ISOCHRON_REPORT_HTML_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/raw_ostream.h"
#include <vector>

namespace isochron {

/// \p Text as HTML, with invalid UTF-8 replaced.
std::string escapeHtml(const llvm::Twine &Text);

/// What \p Print writes.
std::string capture(llvm::function_ref<void(llvm::raw_ostream &)> Print);

/// Writes <Tag>Text</Tag>.
void writeElement(llvm::raw_ostream &OS, llvm::StringRef Tag,
                  const llvm::Twine &Text);

/// Writes \p Text, preformatted, folded away under \p Title.
void writeFolded(llvm::raw_ostream &OS, llvm::StringRef Title,
                 llvm::StringRef Text);

/// Writes \p Code, preformatted, with its line comments set off.
void writeCode(llvm::raw_ostream &OS, llvm::StringRef Code);

using TableRow = std::vector<std::string>;

/// A long table is folded away.
void writeTable(llvm::raw_ostream &OS, const TableRow &Headings,
                llvm::ArrayRef<TableRow> Rows);

/// Writes a picture whose \p Shapes are SVG.
void writeFigure(llvm::raw_ostream &OS, llvm::StringRef Title, int64_t Width,
                 int64_t Height, llvm::StringRef Shapes,
                 const llvm::Twine &Caption);

/// Writes a whole page around \p Body, which is HTML.
void writePage(llvm::raw_ostream &OS, llvm::StringRef Title,
               llvm::StringRef Body);

} // namespace isochron

#endif
