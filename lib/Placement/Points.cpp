#include "Points.h"
#include "isochron/Solver/Farkas.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

/// Scans a polyhedron with one loop per dimension.
class Scanner {
public:
  /// Returns false if \p Piece, which has no divisions, is empty or isl fails.
  bool prepare(isl::set Piece) {
    Levels.resize(Piece.tuple_dim().release());
    Point.assign(Levels.size() + 1, 1);
    for (unsigned Dim = Levels.size(); Dim-- > 0;) {
      std::optional<std::vector<Polyhedron>> Shadow = toPolyhedra(Piece);
      if (!Shadow || Shadow->empty())
        return false;
      Levels[Dim] = Shadow->front().Inequalities;
      for (const IntVector &Equality : Shadow->front().Equalities)
        Levels[Dim].insert(Levels[Dim].end(), {Equality, negated(Equality)});
      Piece = Piece.project_out(isl::dim::set, Dim, 1);
    }
    return true;
  }

  /// Calls \p Visit with (1, the first point) and the length of each run, for
  /// as long as it returns true.
  bool scan(unsigned Dim, int64_t &StepsLeft,
            function_ref<void(ArrayRef<int64_t>, int64_t)> Visit) {
    constexpr int64_t Far = int64_t(1) << 31;
    int64_t Low = -Far, High = Far;
    for (const IntVector &Bound : Levels[Dim]) {
      int64_t Rest = 0, Slope = Bound[Dim + 1];
      for (unsigned Entry = 0; Entry <= Dim; ++Entry)
        Rest += Bound[Entry] * Point[Entry];
      if (Slope > 0)
        Low = std::max(Low, divideCeilSigned(-Rest, Slope));
      else if (Slope < 0)
        High = std::min(High, divideFloorSigned(Rest, -Slope));
      else if (Rest < 0)
        return true;
    }
    if (Low == -Far || High == Far)
      return false;
    int64_t &Counter = Point[Dim + 1] = Low;
    if (Dim + 1 == Levels.size()) {
      if (Low <= High)
        Visit(Point, High - Low + 1);
      return --StepsLeft > 0;
    }
    for (; Counter <= High; ++Counter)
      if (!scan(Dim + 1, StepsLeft, Visit) || --StepsLeft <= 0)
        return false;
    return true;
  }

private:
  /// The constraints on each dimension and those before it.
  std::vector<std::vector<IntVector>> Levels;
  IntVector Point;
};

} // namespace

Error isochron::forEachRun(const isl::set &Set, unsigned Along,
                           int64_t &StepsLeft, RunVisitor Visit) {
  int Dims = Set.tuple_dim().release();
  if (Dims == 0 && Set.is_empty().is_false())
    Visit({}, 1);
  isl::basic_set_list Pieces =
      isl::manage(isl_set_make_disjoint(isl_set_compute_divs(
                      Set.project_out_all_params().coalesce().release())))
          .get_basic_set_list();
  for (int Which = 0; Dims > 0 && Which < Pieces.size().release(); ++Which) {
    // Divisions become dimensions, and a copy of Along comes last.
    isl_set *Lifted = isl_set_from_basic_set(
        isl_basic_set_flatten(isl_basic_set_lift(Pieces.at(Which).release())));
    int Last = isl_set_dim(Lifted, isl_dim_set);
    Lifted = isl_set_equate(isl_set_add_dims(Lifted, isl_dim_set, 1),
                            isl_dim_set, int(Along), isl_dim_set, Last);
    Scanner Loops;
    IntVector First(Dims);
    auto Reorder = [&](ArrayRef<int64_t> Point, int64_t Length) {
      for (unsigned Dim = 0; Dim < First.size(); ++Dim)
        First[Dim] = Dim == Along ? Point.back() : Point[Dim + (Dim < Along)];
      StepsLeft -= Visit(First, Length);
    };
    if (Loops.prepare(
            isl::manage(isl_set_project_out(Lifted, isl_dim_set, Along, 1))) &&
        !Loops.scan(0, StepsLeft, Reorder))
      return refuse("the sizes are too large to count the traffic");
  }
  return Error::success();
}
