#include "Formats.h"
#include "Report.h"
#include "isochron/Model/Printer.h"
#include "isochron/Report/Explanation.h"
#include "isochron/Report/IterationSpace.h"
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

/// The outermost band above statement \p Which, or null.
static const ScheduleNode *findBand(const ScheduleNode &Node, unsigned Which) {
  if (Node.Kind == ScheduleNode::Band)
    return &Node;
  for (const ScheduleNode &Child : Node.Children)
    if (is_contained(Child.Statements, Which))
      return findBand(Child, Which);
  return nullptr;
}

static Colouring colourByTime(const Model &M, const Findings &F,
                              unsigned Which) {
  const ScheduleNode *Band = F.Tree ? findBand(*F.Tree, Which) : nullptr;
  if (Band && Band->IsPermutable && Band->Rows.size() > 1)
    return colourByTiles(M, Which, Band->Rows);
  isl::map Time = F.When[Which];
  int Varying = 0, Length = Time.range_tuple_dim().release();
  while (Varying < Length && isl::manage(isl_map_plain_get_val_if_fixed(
                                             Time.get(), isl_dim_out, Varying))
                                 .is_int()
                                 .is_true())
    ++Varying;
  if (int Rest = Length - Varying - 1; Rest > 0)
    Time = Time.project_out(isl::dim::out, Varying + 1, Rest);
  return {"Wavefronts", "Each number is one step of the outermost time.", Time};
}

static void explainSchedule(raw_ostream &OS, const Program &P,
                            const Findings &F) {
  unsigned Which = findDeepest(P.M);
  std::vector<Colouring> Colourings = {colourByTime(P.M, F, Which)};
  if (!F.Where.empty())
    Colourings.push_back(
        {"Owners", "Each number is a virtual processor.", F.Where[Which]});
  drawIterationSpace(OS, P.M, P.Deps, Which, Colourings);
  if (F.Transfers.empty())
    return;
  writeElement(OS, "h3", "Communication");
  writeTable(OS, {"Statement", "Reads", "From", "Communication", "Messages"},
             F.Transfers);
}

void isochron::writeHtml(raw_ostream &OS, const Program &P, const Findings &F,
                         StringRef File, StringRef Source) {
  writePage(OS, ("Isochron: " + File).str(), capture([&](raw_ostream &Page) {
              Page << (F.When.empty()
                           ? R"(<p class="unchanged">No legal schedule.</p>)"
                           : R"(<p class="transformed">Scheduled.</p>)");
              writeElement(Page, "pre", Source);
              writeElement(Page, "h3", "Dependences");
              explainGraph(Page, P.M, P.Deps, F.Graph);
              if (!F.When.empty())
                explainSchedule(Page, P, F);
              writeElement(Page, "h3", "Report");
              writeElement(Page, "pre", F.Text);
              if (F.LoopNest.empty())
                return;
              writeElement(Page, "h3", "Generated loops");
              writeElement(Page, "pre", F.LoopNest);
            }));
}
