#include "isochron/Report/Html.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace isochron {

static constexpr StringLiteral Head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1c2430; --faint: #566170;
        --paper: #fff; --panel: #f4f6f8; --rule: #d5dae1; --good: #11692f;
        --bad: #9a4b00; --fill: 85%; --line: 38% }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e2e7ee; --faint: #9aa5b4; --paper: #14181e; --panel: #1e242d;
          --rule: #39424f; --good: #6fd48f; --bad: #f0b070; --fill: 26%;
          --line: 70% } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink);
       background: var(--paper); max-width: 66em; margin: 2em auto;
       padding: 0 1em; overflow-wrap: anywhere }
section { border-top: 2px solid var(--rule); margin-top: 2.5em }
h3 { margin: 1.6em 0 .5em }
a { color: inherit }
pre, td { font: 13px/1.5 ui-monospace, monospace }
pre { background: var(--panel); padding: .8em; border-radius: 6px;
      overflow-x: auto; tab-size: 8 }
pre i, figcaption, summary, th { color: var(--faint); font-size: 13px }
table { border-collapse: collapse; margin: .5em 0 }
th, td { text-align: left; padding: .25em 1.4em .25em 0; vertical-align: top;
         border-bottom: 1px solid var(--rule); min-width: 3em }
nav p { margin: 0 }
nav td { font: inherit }
nav td:first-child { min-width: 12em }
summary { cursor: pointer; margin: .4em 0 }
.row { display: flex; flex-wrap: wrap; gap: 0 2.5em; align-items: flex-start }
.row > div { white-space: nowrap; overflow-x: auto }
figure { margin: 0 0 1em; max-width: 29em }
svg { max-width: 100%; height: auto; font-size: 12px }
svg text { fill: var(--ink); text-anchor: middle; dominant-baseline: central }
svg path { fill: none; stroke: var(--ink); stroke-width: 1.5 }
svg marker path { fill: context-stroke; stroke: none }
.arrow { marker-end: url(#tip) }
.storage { stroke-dasharray: 4 3 }
.node { fill: var(--paper); stroke: var(--faint) }
.tint { fill: hsl(var(--hue) 65% var(--fill)) }
.level { fill: hsl(var(--hue) 65% var(--fill) / .5) }
svg .carried { stroke: hsl(var(--hue) 75% var(--line)) }
svg .border { stroke: var(--paper); stroke-width: 3; stroke-linecap: square }
svg .small { font-size: 10px }
svg .start { text-anchor: start } svg .end { text-anchor: end }
.transformed, .unchanged { border-left: 4px solid; padding-left: .7em }
.transformed { color: var(--good) } .unchanged { color: var(--bad) }
</style>
)";

/// The head of every arrow on the page.
static constexpr StringLiteral ArrowTip = R"(<svg width="0" height="0"
 style="position: absolute"><marker id="tip" markerWidth="5" markerHeight="5"
 refX="4.5" refY="2.5" orient="auto"><path d="M0 0L5 2.5L0 5z"/></marker></svg>
)";

std::string escapeHtml(const Twine &Text) {
  std::string Plain = Text.str();
  return capture([&](raw_ostream &OS) {
    printHTMLEscaped(json::isUTF8(Plain) ? Plain : json::fixUTF8(Plain), OS);
  });
}

std::string capture(function_ref<void(raw_ostream &)> Print) {
  std::string Text;
  raw_string_ostream OS(Text);
  Print(OS);
  return Text;
}

void writeElement(raw_ostream &OS, StringRef Tag, const Twine &Text) {
  OS << '<' << Tag << '>' << escapeHtml(Text) << "</" << Tag << ">\n";
}

void writeFolded(raw_ostream &OS, StringRef Title, StringRef Text) {
  OS << "<details>";
  writeElement(OS, "summary", Title);
  writeElement(OS, "pre", Text);
  OS << "</details>\n";
}

void writeCode(raw_ostream &OS, StringRef Code) {
  OS << "<pre>";
  for (StringRef Line : split(Code.rtrim(), '\n')) {
    StringRef Comment = Line.substr(Line.find("//"));
    OS << escapeHtml(Line.drop_back(Comment.size()));
    if (Comment.empty())
      OS << '\n';
    else
      writeElement(OS, "i", Comment);
  }
  OS << "</pre>\n";
}

void writeTable(raw_ostream &OS, const TableRow &Headings,
                ArrayRef<TableRow> Rows) {
  constexpr size_t MostOpenRows = 20;
  auto WriteRow = [&](StringRef Tag, const TableRow &Cells) {
    OS << "<tr>";
    for (const std::string &Cell : Cells)
      writeElement(OS, Tag, Cell);
    OS << "</tr>\n";
  };
  bool IsLong = Rows.size() > MostOpenRows;
  if (IsLong)
    writeElement(OS << "<details>", "summary", Twine(Rows.size()) + " rows");
  OS << "<table>";
  WriteRow("th", Headings);
  for (const TableRow &Cells : Rows)
    WriteRow("td", Cells);
  OS << (IsLong ? "</table></details>\n" : "</table>\n");
}

void writeFigure(raw_ostream &OS, StringRef Title, int64_t Width,
                 int64_t Height, StringRef Shapes, const Twine &Caption) {
  OS << formatv(R"(<figure><svg role="img" aria-label="{0}" width="{1}" )"
                R"(height="{2}" viewBox="0 0 {1} {2}">{3}</svg>)",
                escapeHtml(Title), Width, Height, Shapes);
  writeElement(OS, "figcaption", Caption);
  OS << "</figure>\n";
}

void writePage(raw_ostream &OS, StringRef Title, StringRef Body) {
  OS << Head;
  writeElement(OS, "title", Title);
  OS << ArrowTip;
  writeElement(OS, "h1", Title);
  OS << Body << "</html>\n";
}

} // namespace isochron
