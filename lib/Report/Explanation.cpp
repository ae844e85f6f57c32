#include "isochron/Report/Explanation.h"
#include "isochron/Dependence/Listing.h"
#include "isochron/Model/Printer.h"
#include "isochron/Report/Html.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace isochron {

static void writeRow(raw_ostream &OS, StringRef Tag,
                     ArrayRef<std::string> Cells) {
  OS << "<tr>";
  for (const std::string &Cell : Cells)
    writeElement(OS, Tag, Cell);
  OS << "</tr>\n";
}

static void listStatements(raw_ostream &OS, const Model &M) {
  OS << "<table>";
  writeRow(OS, "th", {"Statement", "Line", "Writes", "Reads"});
  for (const Statement &S : M.Statements) {
    SmallVector<std::string> Writes, Reads;
    for (const Access &A : S.Accesses)
      (A.IsWrite ? Writes : Reads).push_back(formatAccess(M, S, A));
    writeRow(OS, "td",
             {formatInstance(S), S.Line ? utostr(S.Line) : "",
              join(Writes, ", "), join(Reads, ", ")});
  }
  OS << "</table>\n";
}

void explain(raw_ostream &OS, const Model &M, ArrayRef<Dependence> Deps,
             const PlanNode &Root) {
  auto Capture = [](function_ref<void(raw_ostream &)> Print) {
    std::string Text;
    raw_string_ostream Out(Text);
    Print(Out);
    return Text;
  };
  writeElement(OS, "h3", "Statements");
  listStatements(OS, M);
  writeFolded(OS, "Domains and bodies",
              Capture([&](raw_ostream &Out) { print(Out, M); }));
  writeElement(OS, "h3", "Dependences");
  drawDependenceGraph(OS, M, Deps);
  drawIterationSpace(OS, M, Deps, Root);
  writeFolded(OS, "Exact relations",
              Capture([&](raw_ostream &Out) { print(Out, Deps); }));
  writeElement(OS, "h3", "Best order found");
  writeElement(OS, "pre",
               Capture([&](raw_ostream &Out) { print(Out, M, Root); }));
}

} // namespace isochron
