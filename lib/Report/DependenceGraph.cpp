#include "isochron/Report/Explanation.h"
#include "isochron/Report/Html.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace isochron {

// The statements stand in one column, in a topological order of the components.
// Edges that go down bend to the right, and those that go up to the left.
constexpr int Pitch = 56, Centre = 170, HalfWidth = 40, HalfHeight = 14;
constexpr int MaxBend = 160;

static int heightOf(int Place) { return Place * Pitch + Pitch / 2; }

static void drawEdge(raw_ostream &OS, int From, int To, bool CarriesValues) {
  int Side = From < To ? 1 : -1;
  int X = Centre + Side * HalfWidth;
  int Bend = X + Side * std::min(MaxBend, 30 + 20 * std::abs(To - From));
  int Start = heightOf(From) + Side * 7, End = heightOf(To) - Side * 7;
  OS << formatv(
      R"(<path class="arrow{0}" d="M{1} {2}C{3} {2} {3} {4} {1} {4}"/>)",
      CarriesValues ? "" : " storage", X, Start, Bend, End);
}

void drawDependenceGraph(raw_ostream &OS, const Model &M,
                         ArrayRef<Dependence> Deps) {
  std::map<std::pair<unsigned, unsigned>, bool> CarriesValues;
  for (const Dependence &D : Deps)
    CarriesValues[{D.Source, D.Sink}] |= D.Kind == Dependence::Flow;
  std::vector<std::pair<unsigned, unsigned>> Edges;
  append_range(Edges, make_first_range(CarriesValues));

  OS << formatv(R"(<figure><svg role="img" aria-label="Dependence graph" )"
                R"(width="{0}" height="{1}" viewBox="0 0 {0} {1}">)",
                2 * Centre, M.Statements.size() * Pitch);
  std::vector<int> Places(M.Statements.size());
  int Next = 0;
  for (const std::vector<unsigned> &Component :
       findComponents(to_vector(seq<unsigned>(M.Statements.size())), Edges)) {
    OS << formatv(R"(<rect x="2" y="{0}" width="{1}" height="{2}" rx="8" )"
                  R"(fill="#e8eef7"/>)",
                  Next * Pitch + 4, 2 * Centre - 4,
                  Component.size() * Pitch - 8);
    for (unsigned Which : Component) {
      int Y = heightOf(Places[Which] = Next++);
      OS << formatv(R"(<rect x="{0}" y="{1}" width="{2}" height="{3}" rx="4" )"
                    R"(fill="#fff" stroke="#566170"/>)",
                    Centre - HalfWidth, Y - HalfHeight, 2 * HalfWidth,
                    2 * HalfHeight)
         << formatv(R"(<text x="{0}" y="{1}">{2}</text>)", Centre, Y,
                    escapeHtml(M.Statements[Which].Name));
    }
  }
  for (auto [Edge, Carries] : CarriesValues)
    drawEdge(OS, Places[Edge.first], Places[Edge.second], Carries);
  OS << "</svg>";
  writeElement(OS, "figcaption",
               "Solid edges carry values; dashed ones only reuse storage. Each "
               "shaded group is a strongly connected component, and may run "
               "whole before the next.");
  OS << "</figure>\n";
}

} // namespace isochron
