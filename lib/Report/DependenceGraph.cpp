#include "isochron/Report/DependenceGraph.h"
#include "isochron/Report/Html.h"
#include "isochron/Schedule/DarteVivien.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <numeric>

using namespace llvm;

namespace isochron {

std::string formatVector(ArrayRef<int64_t> V, int64_t Denominator) {
  std::vector<std::string> Entries;
  for (int64_t Entry : V) {
    int64_t Common = std::gcd(Entry, Denominator);
    Entries.push_back(itostr(Entry / Common));
    if (Common != Denominator)
      Entries.back() += "/" + itostr(Denominator / Common);
  }
  return "(" + join(Entries, ", ") + ")";
}

std::string formatDistances(const ReducedGraph::Edge &E) {
  std::vector<std::string> Parts;
  for (ArrayRef<int64_t> Generator : reverse(E.Distances))
    Parts.push_back((E.isUniform()  ? ""
                     : Generator[0] ? "vertex "
                                    : "ray ") +
                    formatVector(Generator.drop_front(),
                                 std::max<int64_t>(Generator[0], 1)));
  return join(Parts, " ");
}

Expected<ReducedGraph> graphOf(const Model &M, ArrayRef<Dependence> Deps) {
  return buildReducedGraph(
      M, Deps, findSizes(M, to_vector(seq<unsigned>(M.Statements.size()))));
}

namespace {

/// What the decomposition does with an edge of the reduced graph.
struct Fate {
  /// That of the innermost component that holds it; zero if none does.
  unsigned Level = 0;
  bool IsCarried = false, IsOnZeroCycle = false;

  std::string describe() const {
    if (IsOnZeroCycle)
      return "nothing: a cycle of weight zero";
    if (IsCarried)
      return "level " + utostr(Level);
    return Level ? "sequence in level " + utostr(Level) : "sequence";
  }
};

/// All the edges from one statement to another.
struct Bundle {
  std::vector<unsigned> Edges;
  bool CarriesValues = false;
};

/// The statements stand in one column. Edges that go down bend to the right,
/// and the others to the left.
class GraphPicture {
public:
  GraphPicture(const Model &M, ArrayRef<Dependence> Deps, const ReducedGraph &G,
               const Decomposition &D, ArrayRef<Fate> Fates)
      : M(M), D(D), Fates(Fates), Heights(M.Statements.size()) {
    for (auto [Position, E] : enumerate(G.Edges))
      Bundles[{E.Source, E.Sink}].Edges.push_back(Position);
    for (const Dependence &Dep : Deps)
      if (auto Known = Bundles.find({Dep.Source, Dep.Sink});
          Known != Bundles.end())
        Known->second.CarriesValues |= Dep.Kind == Dependence::Flow;
  }

  void write(raw_ostream &Page) {
    for (const std::vector<unsigned> &Component :
         findComponents(to_vector(seq<unsigned>(M.Statements.size())),
                        to_vector(make_first_range(Bundles))))
      for (unsigned Which : Component)
        placeFrom(Which, 1);
    for (const auto &[Ends, Joined] : Bundles)
      drawEdge(Heights[Ends.first], Heights[Ends.second], Joined);
    writeFigure(Page, "Dependence graph", Width, Bottom, Boxes + Shapes,
                "Each box is a strongly connected component. Its vector "
                "carries the edges of its colour, and the rest are decomposed "
                "inside it. Dashed edges only reuse storage.");
  }

private:
  static constexpr int Width = 430, Centre = 250, HalfWidth = 36,
                       HalfHeight = 13;
  static constexpr int Pitch = 50, TitleHeight = 20, Inset = 8;

  static int hueOf(unsigned Level) { return 330 - 115 * int(Level); }

  /// Places statement \p Which, with its whole component of \p Level.
  void placeFrom(unsigned Which, unsigned Level) {
    if (Heights[Which])
      return;
    auto Step = find_if(D.Steps, [&](const Decomposition::Step &S) {
      return S.Level == Level && is_contained(S.Statements, Which);
    });
    if (Step == D.Steps.end())
      return drawStatement(Which);
    int Top = Bottom, Left = Inset * int(Level - 1);
    size_t Behind = Boxes.size();
    Bottom += TitleHeight;
    for (unsigned Member : Step->Statements)
      placeFrom(Member, Level + 1);
    Boxes.insert(
        Behind,
        formatv(R"(<rect class="level" style="--hue: {0}" x="{1}" y="{2}" )"
                R"(width="{3}" height="{4}" rx="8"/><text class="start" )"
                R"(x="{5}" y="{6}">level {7}: {8}</text>)",
                hueOf(Level), Left, Top, Width - 2 * Left, Bottom - Top,
                Left + Inset, Top + TitleHeight / 2 + 3, Level,
                Step->Vector.empty() ? "no vector"
                                     : formatVector(Step->Vector)));
    Bottom += Inset;
  }

  void drawStatement(unsigned Which) {
    constexpr size_t LongestName = 10;
    StringRef Name = M.Statements[Which].Name;
    int Y = Heights[Which] = Bottom + Pitch / 2;
    Bottom += Pitch;
    Shapes += formatv(
        R"(<g><title>{0}</title><rect class="node" x="{1}" y="{2}" )"
        R"(width="{3}" height="{4}" rx="4"/><text x="{5}" y="{6}">{7}</text>)"
        "</g>",
        escapeHtml(Name), Centre - HalfWidth, Y - HalfHeight, 2 * HalfWidth,
        2 * HalfHeight, Centre, Y,
        escapeHtml(Name.size() > LongestName
                       ? Name.take_front(LongestName - 1) + "\u2026"
                       : Twine(Name)));
  }

  void drawEdge(int From, int To, const Bundle &Joined) {
    constexpr int WidestBend = 130, Spread = 7;
    int Side = From < To ? 1 : -1, X = Centre + Side * HalfWidth;
    int Bend = From == To  ? 34
               : From < To ? (To - From) * 2 / 3 - 10
                           : 70 + (From - To) / 4;
    Bend = Side * std::min(WidestBend, Bend);
    // The edge that is carried last gives the colour.
    const Fate &Last =
        Fates[*max_element(Joined.Edges, [&](unsigned A, unsigned B) {
          return Fates[A].Level < Fates[B].Level;
        })];
    Shapes += formatv(R"(<path class="arrow{0}{1}" style="--hue: {2}" )"
                      R"(d="M{3} {4}C{5} {4} {5} {6} {3} {6}"/>)",
                      Joined.CarriesValues ? "" : " storage",
                      Last.IsCarried ? " carried" : "", hueOf(Last.Level), X,
                      From + Side * Spread, X + Bend, To - Side * Spread);
    std::string Label = "e" + utostr(Joined.Edges.front() + 1);
    if (Joined.Edges.size() > 1)
      Label += " +" + utostr(Joined.Edges.size() - 1);
    Shapes += formatv(R"(<text class="small {0}" x="{1}" y="{2}">{3}</text>)",
                      From < To ? "start" : "end", X + Bend * 3 / 4 + 3 * Side,
                      (From + To) / 2, Label);
  }

  const Model &M;
  const Decomposition &D;
  ArrayRef<Fate> Fates;
  std::map<std::pair<unsigned, unsigned>, Bundle> Bundles;
  /// Of each statement's centre; zero until it is placed.
  std::vector<int> Heights;
  int Bottom = 0;
  std::string Boxes, Shapes;
};

} // namespace

static std::vector<Fate> findFates(const ReducedGraph &G, const UniformGraph &U,
                                   const Decomposition &D) {
  std::vector<Fate> Fates(G.Edges.size());
  for (const Decomposition::Step &Step : D.Steps) {
    for (unsigned Edge : Step.Edges)
      Fates[U.Edges[Edge].Origin] = {Step.Level, /*IsCarried=*/true};
    for (unsigned Edge : Step.Kept)
      Fates[U.Edges[Edge].Origin].IsCarried = false;
  }
  for (unsigned Edge : D.ZeroCycle)
    Fates[U.Edges[Edge].Origin].IsOnZeroCycle = true;
  return Fates;
}

static std::string describeDepth(const Decomposition &D, unsigned Dimension) {
  if (!D.isComputable())
    return "The decomposition ends at a cycle of weight zero, so the distances "
           "alone allow no schedule.";
  return formatv("The decomposition has depth {0}: by the distances alone, {1} "
                 "of {2} dimensions can run in parallel.",
                 D.Depth, Dimension - std::min(D.Depth, Dimension), Dimension);
}

void explainGraph(raw_ostream &OS, const Model &M, ArrayRef<Dependence> Deps,
                  const ReducedGraph &G) {
  constexpr size_t MostDrawnStatements = 24;
  if (G.Edges.empty())
    return writeElement(OS, "p", "No instance depends on another.");
  Expected<UniformGraph> U = uniformise(G);
  Expected<Decomposition> D = U ? decompose(*U) : U.takeError();
  if (!D)
    return writeElement(OS, "p",
                        "The graph is not shown: " + toString(D.takeError()));
  std::vector<Fate> Fates = findFates(G, *U, *D);
  writeElement(OS, "p", describeDepth(*D, G.Dimension));
  OS << R"(<div class="row">)";
  if (M.Statements.size() <= MostDrawnStatements)
    GraphPicture(M, Deps, G, *D, Fates).write(OS);
  std::vector<TableRow> Rows;
  for (auto [Position, E, Outcome] : enumerate(G.Edges, Fates)) {
    bool IsReached =
        D->isComputable() || Outcome.IsCarried || Outcome.IsOnZeroCycle;
    Rows.push_back(
        {"e" + utostr(Position + 1),
         M.Statements[E.Source].Name + " \u2192 " + M.Statements[E.Sink].Name,
         formatDistances(E), IsReached ? Outcome.describe() : ""});
  }
  writeTable(OS << "<div>", {"Edge", "Joins", "Distances", "Ordered by"}, Rows);
  OS << "</div></div>\n";
}

} // namespace isochron
