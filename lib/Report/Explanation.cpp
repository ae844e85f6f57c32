#include "isochron/Report/Explanation.h"
#include "Communication.h"
#include "isochron/Dependence/Listing.h"
#include "isochron/Model/Forms.h"
#include "isochron/Model/Printer.h"
#include "isochron/Report/DependenceGraph.h"
#include "isochron/Report/Html.h"
#include "isochron/Report/IterationSpace.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace isochron {

constexpr int64_t DrawnThreads = 4;

static void listStatements(raw_ostream &OS, const Model &M) {
  std::vector<TableRow> Rows;
  for (const Statement &S : M.Statements) {
    SmallVector<std::string> Writes, Reads;
    for (const Access &A : S.Accesses)
      (A.IsWrite ? Writes : Reads).push_back(formatAccess(M, S, A));
    Rows.push_back({formatInstance(S), S.Line ? utostr(S.Line) : "",
                    join(Writes, ", "), join(Reads, ", ")});
  }
  writeElement(OS, "h3", "Statements");
  writeTable(OS, {"Statement", "Line", "Writes", "Reads"}, Rows);
  writeFolded(OS, "Domains and bodies",
              capture([&](raw_ostream &Out) { print(Out, M); }));
}

static void explainDependences(raw_ostream &OS, const Model &M,
                               ArrayRef<Dependence> Deps) {
  writeElement(OS, "h3", "Dependences");
  if (Expected<ReducedGraph> G = graphOf(M, Deps))
    explainGraph(OS, M, Deps, *G);
  else
    writeElement(OS, "p", "The graph is not shown: " + toString(G.takeError()));
  if (!Deps.empty())
    writeFolded(OS, "Relations",
                capture([&](raw_ostream &Out) { print(Out, Deps); }));
}

/// The outermost node above statement \p Which that is \p Wanted, or null. Of
/// two variants, it looks in the fast one.
static const PlanNode *findAbove(const PlanNode &Node, unsigned Which,
                                 function_ref<bool(const PlanNode &)> Wanted) {
  if (Wanted(Node))
    return &Node;
  for (const PlanNode &Child : reverse(Node.Children))
    if (is_contained(Child.Statements, Which))
      return findAbove(Child, Which, Wanted);
  return nullptr;
}

/// The rows that tell one thread's share of \p Tiles from another's.
static std::vector<Row> findThreadRows(const PlanNode &Tiles) {
  if (Tiles.InTeam)
    return {ownerOf(Tiles)};
  std::vector<Row> Rows;
  for (auto [R, Extent] : zip(Tiles.Rows, Tiles.Extents))
    if (Extent.IsParallel)
      Rows.push_back(R);
  if (!Rows.empty())
    return Rows;
  // The strips of a pipeline slide with the data, or else cut the first row.
  const auto &Extents = Tiles.Extents;
  auto Sliding = find_if(Extents, [](auto &E) { return E.Drift != 0; });
  if (Sliding == Extents.end())
    return {Tiles.Rows.front()};
  Row Strips = Tiles.Rows[Sliding - Extents.begin()];
  for (auto &[Which, Form] : Strips)
    Form = addMultiple(Form, Tiles.Rows.front().at(Which), -Sliding->Drift);
  return {Strips};
}

/// Lists the phases of a team of threads, if \p Root has one.
static void listWaits(raw_ostream &OS, const Model &M, const PlanNode &Root) {
  auto Name = [&](unsigned Which) { return M.Statements[Which].Name; };
  auto Describe = [&](const Phase::Wait &W) {
    return Name(W.Source) +
           (W.Reach ? " within " + itostr(*W.Reach) : " everywhere");
  };
  std::vector<TableRow> Rows;
  for (const PhaseSite &Site : listPhases(Root)) {
    const std::vector<Phase::Wait> &Waits = Site.Node->InTeam->Waits;
    Rows.push_back(
        {join(map_range(Site.Node->Statements, Name), ", "),
         formatRow(M, ownerOf(*Site.Node)),
         Waits.empty() ? "nothing" : join(map_range(Waits, Describe), ", ")});
  }
  if (Rows.empty())
    return;
  writeElement(OS, "p", "While the phases are short, one team runs them all.");
  writeTable(OS, {"Phase", "Owner", "Waits for"}, Rows);
}

static isl::map valuesOf(const Model &M, unsigned Which, ArrayRef<Row> Rows) {
  return applyRows(M, Which, Rows.take_front(2)).as_map();
}

static Colouring colourByTime(const Model &M, unsigned Which,
                              const PlanNode &Order) {
  if (Order.Kind != PlanNode::Tiles)
    return {"Steps", "Each number is one step of the outermost new loop.",
            valuesOf(M, Which, Order.Rows)};
  uint64_t Parallel = 0;
  for (auto [Position, Extent] : enumerate(Order.Extents))
    Parallel |= uint64_t(Extent.IsParallel) << Position;
  return colourByTiles(M, Which, Order.Rows, Parallel);
}

static void explainParts(raw_ostream &OS, const Model &M,
                         ArrayRef<Dependence> Deps, const PlanNode &Root) {
  unsigned Which = findDeepest(M);
  auto Find = [&](auto Wanted) { return findAbove(Root, Which, Wanted); };
  const PlanNode *Order =
      Find([](const PlanNode &N) { return N.Kind == PlanNode::Tiles; });
  if (!Order)
    Order = Find([](const PlanNode &N) { return !N.Rows.empty(); });
  if (!Order)
    return;
  std::vector<Colouring> Colourings = {colourByTime(M, Which, *Order)};
  const PlanNode *Threads =
      Find([](const PlanNode &N) { return N.IsThreaded || N.InTeam; });
  const PlanNode *Lanes =
      Find([](const PlanNode &N) { return N.Step == PlanNode::Lanes; });
  if (Threads)
    Colourings.push_back(
        {"Owners",
         "Each number is a thread or a block of threads, as four might share "
         "the tiles; the real shares are settled at run time.",
         valuesOf(M, Which, findThreadRows(*Threads)), DrawnTileSide,
         std::nullopt, DrawnThreads});
  else if (Lanes)
    Colourings.push_back(
        {"Owners", "One thread runs them all. Each number is a vector lane.",
         valuesOf(M, Which, Lanes->Rows), 1, std::nullopt,
         Lanes->VectorLength});
  drawIterationSpace(OS, M, Deps, Which, Colourings);
  if (Threads)
    explainCommunication(OS, M, Threads->Statements, findThreadRows(*Threads),
                         "thread's share");
  else
    explainCommunication(OS, M, Order->Statements, Order->Rows,
                         Order->Kind == PlanNode::Tiles ? "tile" : "step");
}

unsigned findDeepest(const Model &M) {
  return max_element(M.Statements,
                     [](const Statement &A, const Statement &B) {
                       return A.depth() < B.depth();
                     }) -
         M.Statements.begin();
}

void explain(raw_ostream &OS, const Model &M, ArrayRef<Dependence> Deps,
             const PlanNode &Root) {
  listStatements(OS, M);
  explainDependences(OS, M, Deps);
  writeElement(OS, "h3", "Best order found");
  writeElement(OS, "pre",
               capture([&](raw_ostream &Out) { print(Out, M, Root); }));
  explainParts(OS, M, Deps, Root);
  listWaits(OS, M, Root);
}

} // namespace isochron
