#include "isochron/Placement/Volume.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "isl/ilp.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long TrafficOperations = 100'000'000;

isl::map allocationOf(const PlacementProblem &Problem, unsigned Site,
                      ArrayRef<Row> Space) {
  return isl::map::from_multi_aff(applyRows(Problem.Sites, Site, Space));
}

/// Gives each prime factor, largest first, to the shortest side.
IntVector shapeGrid(unsigned Processors, size_t Dimensions) {
  IntVector Factors, Grid(Dimensions, 1);
  for (unsigned Prime = 2; Processors > 1; ++Prime)
    for (; Processors % Prime == 0; Processors /= Prime)
      Factors.push_back(Prime);
  for (int64_t Factor : reverse(Factors))
    *min_element(Grid) *= Factor;
  return Grid;
}

/// Maps virtual processors to real ones, numbered in row-major order.
isl::aff fold(const isl::set &Used, ArrayRef<int64_t> Grid, unsigned Block) {
  isl::ctx Ctx = Used.ctx();
  isl::multi_aff Virtual = isl::multi_aff::identity_on_domain(Used.get_space());
  isl::aff Number = isl::aff::zero_on_domain(Used.get_space());
  for (auto [Dim, Side] : enumerate(Grid)) {
    isl::val Low = Used.dim_min_val(int(Dim));
    isl::val Length = Used.dim_max_val(int(Dim)).sub(Low).add(1);
    isl::val Size = Block ? isl::val(Ctx, Block) : Length.div(Side).ceil();
    Number = Number.scale(Side).add(Virtual.at(int(Dim))
                                        .add_constant(Low.neg())
                                        .scale_down(Size)
                                        .floor()
                                        .mod(Side));
  }
  return Number;
}

int64_t enumeratePoints(const isl::set &Set) {
  return isl::manage(isl_set_count_val(Set.coalesce().get())).get_num_si();
}

} // namespace

Expected<PointCount> isochron::countMessages(const PlacementProblem &Problem,
                                             ArrayRef<Row> Space,
                                             const Transfer &T) {
  Budget Work(T.Readers.ctx(), TrafficOperations);
  return PointCount::of(
      T.Readers.apply_range(allocationOf(Problem, T.To, Space))
          .subtract(allocationOf(Problem, T.From, Space))
          .wrap());
}

Expected<Traffic> isochron::countTraffic(const PlacementProblem &Problem,
                                         ArrayRef<Row> Space,
                                         ArrayRef<int64_t> Parameters,
                                         const Folding &Fold) {
  const Model &M = Problem.Sites;
  Budget Work(M.Ctx.get(), TrafficOperations);
  isl::set Sizes = M.Context;
  for (auto [Dim, Value] : enumerate(Parameters))
    Sizes =
        isl::manage(isl_set_fix_val(Sizes.release(), isl_dim_param, Dim,
                                    isl_val_int_from_si(M.Ctx.get(), Value)));
  if (Sizes.is_empty().is_true())
    return refuse("the sizes contradict the context");
  auto PointsOf = [&](unsigned Site) {
    return M.Statements[Site].Domain.intersect_params(Sizes);
  };
  isl::set Used = PointsOf(0).apply(allocationOf(Problem, 0, Space));
  for (unsigned Site : seq(1U, Problem.NumComputing))
    Used = Used.unite(PointsOf(Site).apply(allocationOf(Problem, Site, Space)));
  Traffic Result{shapeGrid(Fold.Processors, Space.size()), 0,
                 std::vector<int64_t>(Fold.Processors)};
  if (Used.is_empty().is_true())
    return Result;

  isl::map Owner = isl::manage(
      isl_map_from_aff(fold(Used, Result.Grid, Fold.Block).release()));
  for (auto [Processor, Load] : enumerate(Result.Load)) {
    isl::set Virtual = Owner.fix_si(isl::dim::out, 0, int(Processor)).domain();
    std::vector<isl::set> Owned, Needed;
    for (unsigned Site : seq<unsigned>(M.Statements.size())) {
      Owned.push_back(Virtual.preimage(applyRows(M, Site, Space)));
      Needed.push_back(isl::set::empty(Owned.back().get_space()));
      if (Site < Problem.NumComputing)
        Load += enumeratePoints(PointsOf(Site).intersect(Owned.back()));
    }
    for (const Transfer &T : Problem.Transfers)
      Needed[T.From] = Needed[T.From].unite(T.Readers.intersect_params(Sizes)
                                                .intersect_range(Owned[T.To])
                                                .domain());
    for (auto [Values, Own] : zip(Needed, Owned))
      Result.Messages += enumeratePoints(Values.subtract(Own));
    if (Error E = Work.check("counting the traffic"))
      return E;
  }
  return Result;
}
