#include "isochron/Report/IterationSpace.h"
#include "isochron/Model/Printer.h"
#include "isochron/Report/Html.h"
#include "isochron/Solver/Vector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "isl/ilp.h"
#include <array>
#include <cmath>
#include <set>

using namespace llvm;

namespace isochron {
namespace {

/// The instances shown along each loop.
constexpr int Window = 12;
constexpr int CellPixels = 26, MarginPixels = 40;
constexpr unsigned long DrawingOperations = 10'000'000;

/// The iterators that run down and across the picture.
using Axes = std::array<unsigned, 2>;
/// Their values.
using Point = std::array<int64_t, 2>;

isl::set fixDimension(const isl::set &Set, unsigned Dim, const isl::val &To) {
  return isl::manage(isl_set_fix_val(Set.copy(), isl_dim_set, Dim, To.copy()));
}

/// \p Set must be bounded, and its parameters fixed.
std::vector<IntVector> listPoints(const isl::set &Set) {
  std::vector<IntVector> Points;
  Set.flatten().foreach_point([&](const isl::point &P) {
    IntVector &Values = Points.emplace_back();
    for (int Dim = 0; Dim < isl_set_dim(Set.get(), isl_dim_set); ++Dim)
      Values.push_back(P.get_coordinate_val(isl::dim::set, Dim).get_num_si());
    return isl::stat::ok();
  });
  return Points;
}

/// The first few values of each iterator of \p S, at a small size.
isl::set findCorner(const Model &M, const Statement &S) {
  isl::set Corner = S.Domain.intersect_params(M.Context);
  for (unsigned Which = 0; Which < M.numParameters(); ++Which) {
    isl::set Small = isl::manage(
        isl_set_fix_si(Corner.copy(), isl_dim_param, Which, Window));
    if (Small.is_empty().is_false())
      Corner = Small;
  }
  Corner = Corner.intersect_params(Corner.params().sample_point());
  for (int Dim = 0; Dim < int(S.depth()); ++Dim)
    Corner = Corner.upper_bound_val(isl::dim::set, Dim,
                                    Corner.dim_min_val(Dim).add(Window - 1));
  return Corner;
}

/// Fixes the other iterators of \p Corner where many instances remain.
isl::set findPlane(isl::set Corner, unsigned Depth, Axes Shown) {
  for (unsigned Dim = 0; Dim < Depth; ++Dim) {
    if (is_contained(Shown, Dim))
      continue;
    isl::val Low = Corner.dim_min_val(int(Dim));
    isl::val High = Corner.dim_max_val(int(Dim));
    isl::set Best;
    long Most = -1;
    for (const isl::val &Value : {Low.add(High).div(2).floor(), Low, High}) {
      isl::set Slice = fixDimension(Corner, Dim, Value), Shadow = Slice;
      for (unsigned Other = Depth; Other-- > 0;)
        if (!is_contained(Shown, Other))
          Shadow = Shadow.project_out(isl::dim::set, Other, 1);
      long Count = isl::manage(isl_set_count_val(Shadow.get())).get_num_si();
      if (Count > Most)
        std::tie(Best, Most) = std::pair(Slice, Count);
    }
    Corner = Best;
  }
  return Corner;
}

class Plane {
public:
  Plane(const Statement &S, const isl::set &Corner, Axes Shown)
      : S(&S), Shown(Shown), Instances(findPlane(Corner, S.depth(), Shown)),
        Points(listPoints(Instances)) {
    for (const IntVector &Instance : Points)
      for (auto [Least, Greatest, Value] : zip(Low, High, project(Instance))) {
        Least = std::min(Least, Value);
        Greatest = std::max(Greatest, Value);
      }
  }

  bool isEmpty() const { return Points.empty(); }

  size_t countBlocks(const Colouring &C) const {
    std::set<IntVector> Distinct;
    for (const auto &[Place, Block] : findBlocks(C))
      Distinct.insert(Block);
    return Distinct.size();
  }

  void write(raw_ostream &OS, const Colouring &C, StringRef Overlay) const {
    std::map<Point, IntVector> Blocks = findBlocks(C);
    writeFigure(
        OS, C.Title, left(High) + CellPixels + 2, top(High) + CellPixels + 2,
        drawAxes() + drawCells(C, Blocks) + drawBorders(Blocks) + Overlay.str(),
        C.Title + " of " + describe() + ". " + C.Caption +
            (Overlay.empty() ? ""
                             : " Arrows bring values to one instance, "
                               "seen from above."));
  }

  /// Draws, into the instance nearest the middle, the latest source of each
  /// flow of values.
  std::string drawArrows(const Model &M, ArrayRef<Dependence> Deps) const {
    auto Remoteness = [&](const IntVector &Instance) {
      Point P = project(Instance);
      return std::abs(2 * P[0] - Low[0] - High[0]) +
             std::abs(2 * P[1] - Low[1] - High[1]);
    };
    Point Sink = project(*min_element(Points, [&](auto &A, auto &B) {
      return Remoteness(A) < Remoteness(B);
    }));
    isl::set At = Instances;
    for (auto [Dim, Value] : zip(Shown, Sink))
      At = fixDimension(At, Dim, isl::val(M.Ctx.get(), Value));
    std::set<Point> Sources;
    for (const Dependence &D : Deps)
      if (&M.Statements[D.Sink] == S && D.Kind == Dependence::Flow &&
          !D.IsApproximate && M.Statements[D.Source].depth() > Shown[1])
        for (const IntVector &Source :
             listPoints(D.Relation.intersect_range(At).domain().lexmax()))
          if (Point P = project(Source); P != Sink && isInside(P))
            Sources.insert(P);
    std::string Shapes;
    for (Point Source : Sources)
      Shapes += drawArrow(Source, Sink);
    return Shapes;
  }

private:
  Point project(ArrayRef<int64_t> Instance) const {
    return {Instance[Shown[0]], Instance[Shown[1]]};
  }
  bool isInside(Point P) const {
    return Low[0] <= P[0] && P[0] <= High[0] && Low[1] <= P[1] &&
           P[1] <= High[1];
  }
  int64_t top(Point P) const {
    return (P[0] - Low[0]) * CellPixels + MarginPixels;
  }
  int64_t left(Point P) const {
    return (P[1] - Low[1]) * CellPixels + MarginPixels;
  }

  /// It stops short of the numbers in the two cells.
  std::string drawArrow(Point From, Point To) const {
    constexpr double Gap = 7, Half = CellPixels / 2.0;
    auto Across = double(left(To) - left(From));
    auto Down = double(top(To) - top(From));
    double Cut = Gap / std::hypot(Across, Down);
    return formatv(R"(<path class="arrow" d="M{0} {1}l{2} {3}"/>)",
                   double(left(From)) + Half + Cut * Across,
                   double(top(From)) + Half + Cut * Down,
                   (1 - 2 * Cut) * Across, (1 - 2 * Cut) * Down);
  }

  /// "S[i, j, k] at k = 5".
  std::string describe() const {
    std::vector<std::string> Fixed;
    for (auto [Dim, Name] : enumerate(S->Iterators))
      if (!is_contained(Shown, Dim))
        Fixed.push_back(Name + " = " + itostr(Points.front()[Dim]));
    return formatInstance(*S) + (Fixed.empty() ? "" : " at ") +
           join(Fixed, ", ");
  }

  std::map<Point, IntVector> findBlocks(const Colouring &C) const {
    std::map<Point, IntVector> Blocks;
    IntVector Origin;
    for (ArrayRef<int64_t> Pair :
         listPoints(C.Coordinates.intersect_domain(Instances).wrap())) {
      IntVector &Values = Blocks[project(Pair)];
      Values.assign(Pair.drop_front(S->depth()));
      Origin.resize(Values.size(), INT64_MAX);
      for (auto [Least, Value] : zip(Origin, Values))
        Least = std::min(Least, Value);
    }
    for (IntVector &Values : make_second_range(Blocks))
      for (auto [Value, Least] : zip(Values, Origin))
        Value = (Value - Least) / C.Side;
    return Blocks;
  }

  std::string drawAxes() const {
    std::string Shapes =
        formatv(R"(<text x="{0}" y="8">{1} &rarr;</text>)"
                R"(<text class="end" x="37" y="{2}">{3} &darr;</text>)",
                (left(Low) + left(High) + CellPixels) / 2,
                escapeHtml(S->Iterators[Shown[1]]),
                (top(Low) + top(High) + CellPixels) / 2,
                escapeHtml(StringRef(S->Iterators[Shown[0]]).take_front(4)));
    for (Point End : {Low, High})
      Shapes += formatv(R"(<text class="small" x="{0}" y="{1}">{2}</text>)"
                        R"(<text class="small end" x="{3}" y="{4}">{5}</text>)",
                        left(End) + CellPixels / 2, MarginPixels - 9, End[1],
                        MarginPixels - 5, top(End) + CellPixels / 2, End[0]);
    return Shapes;
  }

  std::string drawCells(const Colouring &C,
                        const std::map<Point, IntVector> &Blocks) const {
    auto KeyOf = [&](const IntVector &Block) {
      if (!C.Summed)
        return Block;
      int64_t Sum = 0;
      for (auto [Dim, Value] : enumerate(Block))
        Sum += *C.Summed >> Dim & 1 ? Value : 0;
      return IntVector{Sum};
    };
    std::vector<IntVector> Keys;
    append_range(Keys, map_range(make_second_range(Blocks), KeyOf));
    sortUnique(Keys);
    std::string Shapes;
    for (const auto &[P, Block] : Blocks) {
      int64_t Number = lower_bound(Keys, KeyOf(Block)) - Keys.begin();
      if (C.Period)
        Number %= C.Period;
      Shapes +=
          formatv(R"(<rect class="tint" style="--hue: {0}" x="{1}" )"
                  R"(y="{2}" width="{3}" height="{3}"/>)"
                  R"(<text class="small" x="{4}" y="{5}">{6}</text>)",
                  210 - 47 * Number, left(P), top(P), CellPixels,
                  left(P) + CellPixels / 2, top(P) + CellPixels / 2, Number);
    }
    return Shapes;
  }

  std::string drawBorders(const std::map<Point, IntVector> &Blocks) const {
    std::string Strokes;
    for (const auto &[P, Block] : Blocks)
      for (auto [Neighbour, Direction] :
           {std::pair(Point{P[0] - 1, P[1]}, 'h'),
            std::pair(Point{P[0], P[1] - 1}, 'v')})
        if (auto Other = Blocks.find(Neighbour);
            Other != Blocks.end() && Other->second != Block)
          Strokes +=
              formatv("M{0} {1}{2}{3}", left(P), top(P), Direction, CellPixels);
    return R"(<path class="border" d=")" + Strokes + R"("/>)";
  }

  const Statement *S;
  Axes Shown;
  isl::set Instances;
  std::vector<IntVector> Points;
  Point Low = {INT64_MAX, INT64_MAX}, High = {INT64_MIN, INT64_MIN};
};

} // namespace

Colouring colourByTiles(const Model &M, unsigned Which, ArrayRef<Row> Rows,
                        uint64_t Parallel) {
  return {"Tiles",
          "They are drawn small. Those with one number form a wavefront: none "
          "waits for another.",
          applyRows(M, Which, Rows.take_front(2)).as_map(), DrawnTileSide,
          ~Parallel};
}

void drawIterationSpace(raw_ostream &OS, const Model &M,
                        ArrayRef<Dependence> Deps, unsigned Which,
                        ArrayRef<Colouring> Colourings) {
  const Statement &S = M.Statements[Which];
  Budget Work(M.Ctx.get(), DrawingOperations);
  isl::set Corner = findCorner(M, S);
  std::optional<Plane> Best;
  size_t MostBlocks = 0;
  for (unsigned Across = 1; Across < S.depth(); ++Across)
    for (unsigned Down = 0; Down < Across && !Work.failed(); ++Down) {
      Plane Candidate(S, Corner, {Down, Across});
      if (size_t Blocks = Candidate.countBlocks(Colourings.front());
          Blocks > MostBlocks && !Candidate.isEmpty()) {
        MostBlocks = Blocks;
        Best = std::move(Candidate);
      }
    }
  if (!Best)
    return;
  std::string Figures = capture([&](raw_ostream &Draft) {
    Best->write(Draft, Colourings.front(), Best->drawArrows(M, Deps));
    for (const Colouring &C : Colourings.drop_front())
      Best->write(Draft, C, "");
  });
  if (Work.failed())
    return;
  writeElement(OS, "h3", "Iteration space");
  OS << R"(<div class="row">)" << Figures << "</div>\n";
}

} // namespace isochron
