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
  std::string Summary = formatv("<p class=\"{0}\">Isochron {1}.</p>\n",
                                V.IsTransformed ? "transformed" : "unchanged",
                                escapeHtml(V.Text));
  std::string Html = capture([&](raw_ostream &OS) {
    if (std::string Quote = quoteSource(V); !Quote.empty())
      writeElement(OS, "pre", Quote);
    else if (!V.Start)
      writeElement(OS, "p", "Compile with -g to see the source and its names.");
    OS << V.Explanation;
  });
  Sections.emplace(V.Start ? V.Start.getLine() : 0,
                   Section{escapeHtml(Title), Summary, Html});
}

Error SourceReport::write(const Module &M, StringRef Folder) {
  if (Sections.empty())
    return Error::success();
  std::string Index, Body;
  for (auto [Number, S] : enumerate(make_second_range(Sections))) {
    Index += formatv(R"(<tr><td><a href="#nest{0}">{1}</a></td><td>{2}</td>)",
                     Number, S.Title, S.Summary);
    Body += formatv(R"(<section id="nest{0}"><h2>{1}</h2>{2}{3}</section>)",
                    Number, S.Title, S.Summary, S.Html);
  }
  if (Sections.size() > 1)
    Body = "<nav><table>" + Index + "</table></nav>\n" + Body;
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
