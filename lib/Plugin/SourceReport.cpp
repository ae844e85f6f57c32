#include "isochron/Plugin/SourceReport.h"
#include "isochron/Report/Html.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace isochron {

/// The numbered lines of the nest; empty if they cannot be had.
static std::string quoteSource(const Verdict &V) {
  if (!V.Start)
    return "";
  SmallString<128> Path(V.Start->getFilename());
  sys::path::make_absolute(V.Start->getDirectory(), Path);
  if (!sys::fs::is_regular_file(Path))
    return "";
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return "";
  unsigned First = V.Start.getLine();
  unsigned Last = std::max(First, V.End ? V.End.getLine() : 0);
  std::string Quote;
  for (line_iterator Line(**File, /*SkipBlanks=*/false);
       !Line.is_at_eof() && Line.line_number() <= Last; ++Line) {
    StringRef Text = *Line;
    Text.consume_front("\xEF\xBB\xBF");
    if (Line.line_number() >= First)
      Quote += formatv("{0,6}  {1}\n", Line.line_number(), Text).str();
  }
  return Quote;
}

void SourceReport::add(const Verdict &V) {
  std::string Title = demangle(V.Host->getName());
  if (V.Start)
    Title += formatv(", {0}:{1}", sys::path::filename(V.Start->getFilename()),
                     V.Start.getLine());
  std::string Section;
  raw_string_ostream OS(Section);
  OS << "<section>";
  writeElement(OS, "h2", Title);
  OS << formatv("<p class=\"{0}\">Isochron {1}.</p>\n",
                V.IsTransformed ? "transformed" : "unchanged",
                escapeHtml(V.Text));
  if (std::string Quote = quoteSource(V); !Quote.empty())
    writeElement(OS, "pre", Quote);
  else if (!V.Start)
    writeElement(OS, "p", "Compile with -g to see the source here.");
  OS << V.Explanation << "</section>\n";
  Sections.emplace(V.Start ? V.Start.getLine() : 0, std::move(Section));
}

Error SourceReport::write(const Module &M, StringRef Folder) {
  if (Sections.empty())
    return Error::success();
  std::string Body = join(make_second_range(Sections), "");
  Sections.clear();

  SmallString<128> Source(M.getSourceFileName());
  consumeError(errorCodeToError(sys::fs::make_absolute(Source)));
  SmallString<128> Page(Folder);
  sys::path::append(Page, formatv("{0}.{1:x-16}.html",
                                  sys::path::filename(Source).take_front(200),
                                  xxh3_64bits((Source + Body).str())));
  if (std::error_code Failure = sys::fs::create_directories(Folder))
    return createFileError(Folder, Failure);
  return writeToOutput(Page, [&](raw_ostream &OS) {
    writePage(OS, "Isochron: " + M.getSourceFileName(), Body);
    return Error::success();
  });
}

} // namespace isochron
