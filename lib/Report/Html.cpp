#include "isochron/Report/Html.h"
#include "llvm/ADT/StringExtras.h"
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
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
       max-width: 62em; margin: 2em auto; padding: 0 1em }
section { border-top: 2px solid #d5dae1; margin-top: 2em }
pre { background: #f4f6f8; padding: .7em; overflow-x: auto; tab-size: 8 }
table { border-collapse: collapse }
th, td { text-align: left; padding: .15em 1.2em .15em 0; vertical-align: top }
figure { display: inline-block; vertical-align: top; margin: 0 2em 1em 0;
         max-width: 28em }
figcaption { color: #566170; font-size: 13px }
summary { cursor: pointer }
svg { max-width: 100%; height: auto; font-size: 13px }
svg text { text-anchor: middle; dominant-baseline: central }
svg path { fill: none; stroke: #1c2430; stroke-width: 1.5 }
svg marker path { fill: #1c2430; stroke: none }
svg .arrow { marker-end: url(#tip) }
svg .storage { stroke-dasharray: 4 3 }
.transformed { color: #11692f } .unchanged { color: #9a4b00 }
</style>
)";

/// The head of every arrow on the page.
static constexpr StringLiteral ArrowTip = R"(<svg width="0" height="0"
 style="position: absolute"><marker id="tip" markerWidth="6" markerHeight="6"
 refX="6" refY="3" orient="auto"><path d="M0 0L6 3L0 6z"/></marker></svg>
)";

std::string escapeHtml(const Twine &Text) {
  std::string Plain = Text.str(), Result;
  raw_string_ostream OS(Result);
  printHTMLEscaped(json::isUTF8(Plain) ? Plain : json::fixUTF8(Plain), OS);
  return Result;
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

void writePage(raw_ostream &OS, StringRef Title, StringRef Body) {
  OS << Head;
  writeElement(OS, "title", Title);
  OS << ArrowTip;
  writeElement(OS, "h1", Title);
  OS << Body << "</html>\n";
}

} // namespace isochron
