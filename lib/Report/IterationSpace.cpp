#include "isochron/Model/Printer.h"
#include "isochron/Report/Explanation.h"
#include "isochron/Report/Html.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include <array>
#include <set>

using namespace llvm;

namespace isochron {
namespace {

/// Instances shown along each loop, and the side of a tile as it is drawn.
constexpr int Window = 12, TileSide = 4;
constexpr int CellPixels = 24, MarginPixels = 24;
constexpr unsigned long Operations = 1000000;

/// The values of the two outer counters.
using Point = std::pair<int64_t, int64_t>;

/// \p Set at a small size, seen along its two outer dimensions.
isl::set flatten(isl::set Set) {
  int Parameters = isl_set_dim(Set.get(), isl_dim_param);
  for (int Which = 0; Which < Parameters; ++Which) {
    isl::set Small =
        isl::manage(isl_set_fix_si(Set.copy(), isl_dim_param, Which, Window));
    if (Small.is_empty().is_false())
      Set = Small;
  }
  int Rank = isl_set_dim(Set.get(), isl_dim_set);
  return isl::manage(isl_set_project_out(
      isl_set_project_out_all_params(Set.release()), isl_dim_set, 2, Rank - 2));
}

/// The points of the two-dimensional \p Set in the window at \p Corner.
std::set<Point> pointsNear(const isl::set &Set, Point Corner) {
  isl::set Box(Set.ctx(),
               formatv("{{ [a, b] : 0 <= a - ({0}), b - ({1}) < {2} }",
                       Corner.first, Corner.second, Window)
                   .str());
  std::set<Point> Points;
  Set.intersect(Box).foreach_point([&](const isl::point &P) {
    auto Coordinate = [&](int Which) {
      return P.get_coordinate_val(isl::dim::set, Which).get_num_si();
    };
    Points.emplace(Coordinate(0), Coordinate(1));
    return isl::stat::ok();
  });
  return Points;
}

/// The outermost node that gives statement \p Which a row; null if none does.
const PlanNode *findRows(const PlanNode &Node, unsigned Which) {
  if (!Node.Rows.empty())
    return &Node;
  for (const PlanNode &Child : Node.Children)
    if (is_contained(Child.Statements, Which))
      return findRows(Child, Which);
  return nullptr;
}

class Picture {
public:
  Picture(const Model &M, unsigned Which, const PlanNode &Order)
      : M(M), Which(Which), S(M.Statements[Which]), Order(Order) {
    isl::set Flat = flatten(S.Domain.intersect_params(M.Context));
    if (Flat.is_null())
      return;
    Corner = {Flat.dim_min_val(0).get_num_si(),
              Flat.dim_min_val(1).get_num_si()};
    Points = pointsNear(Flat, Corner);
  }

  void draw(raw_ostream &OS, ArrayRef<Dependence> Deps) const {
    if (Points.empty())
      return;
    constexpr int Side = Window * CellPixels + MarginPixels + 2;
    OS << formatv(
        R"(<figure><svg role="img" aria-label="Iteration space" )"
        R"(width="{0}" height="{0}" viewBox="0 0 {0} {0}">)"
        R"(<text x="{1}" y="10">{2} &rarr;</text><text )"
        R"svg(transform="translate(10 {1}) rotate(90)">{3} &rarr;</text>)svg",
        Side, Side / 2, escapeHtml(S.Iterators[1]), escapeHtml(S.Iterators[0]));
    for (Point P : Points)
      drawCell(OS, P);
    for (Point P : Points)
      drawBorders(OS, P);
    drawArrows(OS, Deps);
    OS << "</svg>";
    writeElement(OS, "figcaption", caption());
    OS << "</figure>\n";
  }

private:
  bool isTiled() const { return Order.Kind == PlanNode::Tiles; }
  int64_t left(Point P) const {
    return (P.second - Corner.second) * CellPixels + MarginPixels;
  }
  int64_t top(Point P) const {
    return (P.first - Corner.first) * CellPixels + MarginPixels;
  }

  /// The tile of \p P along each row or, without tiles, its step in the loop.
  SmallVector<int64_t> tileOf(Point P) const {
    SmallVector<int64_t> Tile;
    for (const Row &R : Order.Rows) {
      SmallVector<int64_t, 4> Slope = R.at(Which).Iterators;
      Slope.resize(2);
      int64_t Value = Slope[0] * (P.first - Corner.first) +
                      Slope[1] * (P.second - Corner.second);
      Tile.push_back(divideFloorSigned(Value, isTiled() ? TileSide : 1));
    }
    return Tile;
  }

  void drawCell(raw_ostream &OS, Point P) const {
    int64_t Wavefront = 0;
    for (auto [Position, Tile] : enumerate(tileOf(P)))
      if (!isTiled() || !Order.Extents[Position].IsParallel)
        Wavefront += Tile;
    OS << formatv(R"(<rect x="{0}" y="{1}" width="{2}" height="{2}" )"
                  R"svg(fill="hsl({3} 70% 85%)"/>)svg"
                  R"(<circle cx="{4}" cy="{5}" r="2" fill="#566170"/>)",
                  left(P), top(P), CellPixels, 210 - 47 * Wavefront,
                  left(P) + CellPixels / 2, top(P) + CellPixels / 2);
  }

  void drawBorders(raw_ostream &OS, Point P) const {
    auto DrawIfApart = [&](Point Neighbour, char Direction) {
      if (Points.count(Neighbour) && tileOf(Neighbour) != tileOf(P))
        OS << formatv(R"(<path style="stroke: #fff; stroke-width: 3" )"
                      R"(d="M{0} {1}{2}{3}"/>)",
                      left(P), top(P), Direction, CellPixels);
    };
    DrawIfApart({P.first - 1, P.second}, 'h');
    DrawIfApart({P.first, P.second - 1}, 'v');
  }

  /// Draws, into one instance, the latest source of each flow of values.
  void drawArrows(raw_ostream &OS, ArrayRef<Dependence> Deps) const {
    auto Distance = [&](Point P) {
      return std::abs(P.first - Corner.first - Window / 2) +
             std::abs(P.second - Corner.second - Window / 2);
    };
    Point Sink = *min_element(
        Points, [&](Point A, Point B) { return Distance(A) < Distance(B); });
    isl::set At = S.Domain;
    for (auto [Dim, Value] : enumerate(std::array{Sink.first, Sink.second}))
      At =
          isl::manage(isl_set_fix_val(At.release(), isl_dim_set, Dim,
                                      isl_val_int_from_si(M.Ctx.get(), Value)));
    std::set<Point> Sources;
    for (const Dependence &D : Deps) {
      if (D.Sink != Which || D.Kind != Dependence::Flow ||
          M.Statements[D.Source].depth() < 2)
        continue;
      isl::set Flat = flatten(D.Relation.intersect_range(At).domain());
      if (Flat.is_null())
        continue;
      std::set<Point> Near = pointsNear(Flat, Corner);
      if (!Near.empty() && *Near.rbegin() != Sink)
        Sources.insert(*Near.rbegin());
    }
    for (Point Source : Sources)
      OS << formatv(R"(<path class="arrow" d="M{0} {1}L{2} {3}"/>)",
                    left(Source) + CellPixels / 2, top(Source) + CellPixels / 2,
                    left(Sink) + CellPixels / 2, top(Sink) + CellPixels / 2);
  }

  std::string caption() const {
    return "The first instances of " + formatInstance(S) + ". " +
           (isTiled() ? "Tiles are drawn small, and those of one colour form a "
                        "wavefront: none waits for another."
                      : "Each colour is one step of the outermost new loop.") +
           " Arrows bring values to one instance.";
  }

  const Model &M;
  unsigned Which;
  const Statement &S;
  const PlanNode &Order;
  Point Corner;
  std::set<Point> Points;
};

} // namespace

void drawIterationSpace(raw_ostream &OS, const Model &M,
                        ArrayRef<Dependence> Deps, const PlanNode &Root) {
  auto Deepest = max_element(M.Statements, [](const auto &A, const auto &B) {
    return A.depth() < B.depth();
  });
  if (Deepest == M.Statements.end() || Deepest->depth() < 2)
    return;
  unsigned Which = Deepest - M.Statements.begin();
  const PlanNode *Order = findRows(Root, Which);
  if (!Order)
    return;
  Budget Work(M.Ctx.get(), Operations);
  std::string Figure;
  raw_string_ostream Draft(Figure);
  Picture(M, Which, *Order).draw(Draft, Deps);
  if (!Work.failed())
    OS << Figure;
}

} // namespace isochron
