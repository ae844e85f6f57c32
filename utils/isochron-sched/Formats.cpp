#include "Formats.h"
#include "Report.h"
#include "isochron/Model/Printer.h"
#include "isochron/Report/Explanation.h"
#include "isochron/Report/Html.h"
#include "llvm/Support/GraphWriter.h"
#include "llvm/Support/JSON.h"

using namespace isochron;
using namespace llvm;

void isochron::writeJson(raw_ostream &OS, const Program &P, const Findings &F) {
  json::Array Statements, Edges;
  for (auto [Which, S] : enumerate(P.M.Statements)) {
    json::Object Entry{{"name", S.Name}, {"domain", toString(S.Domain)}};
    if (!F.When.empty())
      Entry["time"] = toString(F.When[Which]);
    Statements.push_back(std::move(Entry));
  }
  for (const ReducedGraph::Edge &E : F.Graph.Edges)
    Edges.push_back(json::Object{{"source", P.M.Statements[E.Source].Name},
                                 {"sink", P.M.Statements[E.Sink].Name},
                                 {"distances", formatDistances(E)}});
  json::Object All{{"statements", std::move(Statements)},
                   {"edges", std::move(Edges)},
                   {"scheduled", !F.When.empty()},
                   {"report", F.Text},
                   {"c", F.LoopNest}};
  json::OStream(OS, /*IndentSize=*/2).value(std::move(All));
  OS << '\n';
}

void isochron::writeDot(raw_ostream &OS, const Program &P, const Findings &F) {
  OS << "digraph dependences {\n";
  for (auto [Which, S] : enumerate(P.M.Statements))
    OS << "  s" << Which << " [label=\"" << DOT::EscapeString(S.Name)
       << "\"];\n";
  for (const ReducedGraph::Edge &E : F.Graph.Edges)
    OS << "  s" << E.Source << " -> s" << E.Sink << " [label=\""
       << formatDistances(E) << "\"];\n";
  OS << "}\n";
}

/// \p Node as the pictures take it: a band of permutable rows as tiles.
static PlanNode asPlan(const ScheduleNode &Node) {
  PlanNode Result;
  Result.Statements = Node.Statements;
  Result.Rows = Node.Rows;
  if (Node.IsPermutable && Node.Rows.size() > 1) {
    Result.Kind = PlanNode::Tiles;
    Result.Extents.resize(Node.Rows.size());
  } else if (!Node.Rows.empty()) {
    Result.Kind = PlanNode::Loop;
    Result.Rows.resize(1);
  }
  for (const ScheduleNode &Child : Node.Children)
    Result.Children.push_back(asPlan(Child));
  return Result;
}

void isochron::writeHtml(raw_ostream &OS, const Program &P, const Findings &F,
                         StringRef File, StringRef Source) {
  std::string Body;
  raw_string_ostream Page(Body);
  writeElement(Page, "pre", Source);
  writeElement(Page, "h2", "Dependences");
  drawDependenceGraph(Page, P.M, P.Deps);
  if (F.Tree)
    drawIterationSpace(Page, P.M, P.Deps, asPlan(*F.Tree));
  writeElement(Page, "h2", "Schedule");
  writeElement(Page, "pre", F.Text);
  if (!F.LoopNest.empty()) {
    writeElement(Page, "h2", "Loop nest");
    writeElement(Page, "pre", F.LoopNest);
  }
  writePage(OS, ("Isochron: " + File).str(), Body);
}
