#include "Bounds.h"
#include "GpuStaged.h"
#include "GpuWindowCopies.h"
#include "isochron/Isl/Constraints.h"
#include "isl/constraint.h"

using namespace isochron;
using namespace llvm;

isl::pw_aff isochron::parameterOn(const isl::set &Set,
                                  const std::string &Name) {
  if (Set.is_null())
    return {};
  return isl::manage(isl_pw_aff_param_on_domain_id(
      isl_set_universe(Set.get_space().release()),
      isl_id_alloc(Set.ctx().get(), Name.c_str(), nullptr)));
}

isl::set isochron::confine(const isl::set &Set, const isl::aff &Value,
                           const std::string &First, int64_t Size) {
  isl::pw_aff Start = parameterOn(Set, First);
  if (Start.is_null())
    return {};
  return Set.intersect(Start.le_set(Value))
      .intersect(Start.add_constant(Size).gt_set(Value));
}

std::vector<Row> isochron::addCopyStatement(Model &M, const isl::set &Cells,
                                            unsigned From, unsigned To) {
  unsigned Which = M.Statements.size(), Rank = M.Arrays[From].Rank;
  Statement &S = M.Statements.emplace_back();
  S.Name = "#copy" + std::to_string(Which);
  S.Domain = isl::manage(isl_set_set_tuple_name(Cells.copy(), S.Name.c_str()));
  S.Iterators.resize(Rank);
  S.Position.resize(Rank + 1);
  std::vector<Row> Rows;
  for (unsigned Dim = 0; Dim < Rank; ++Dim)
    Rows.push_back({{Which, AffineForm::iterator(Dim, Rank)}});
  for (unsigned Array : {From, To}) {
    S.Accesses.push_back({Array, Array == To, false,
                          isl::manage(isl_map_set_tuple_name(
                              S.Domain.identity().release(), isl_dim_out,
                              M.Arrays[Array].Name.c_str()))});
    for (const Row &R : Rows)
      S.Accesses.back().Subscripts.push_back(R.at(Which).on(S));
  }
  ValueType Type = M.Arrays[From].Element;
  S.Body = {{Operation::Load, 0, Type}, {Operation::Store, 1, Type, {0}}};
  return Rows;
}

/// Reads bounds off the constraints of \p Line. Exact extremes, in a skewed
/// tile, would have dozens of cases.
static Enclosure enclose(const isl::basic_set &Line, const isl::set &Context) {
  Enclosure Range;
  auto Express = [&](isl::aff Bound) {
    return toExpression(
        isl::manage(isl_aff_project_domain_on_params(Bound.release())),
        Context);
  };
  DimensionBounds Bounds = boundsOn(Line, 0);
  for (const isl::aff &Low : Bounds.Lower)
    Range.Lows.push_back(Express(Low.ceil()));
  for (const isl::aff &High : Bounds.Upper)
    Range.Highs.push_back(Express(High.floor()));
  return Range;
}

/// The values of \p Rows under \p Tiles, and perhaps more.
static isl::set valuesOf(const Model &M, const PlanNode &Tiles,
                         ArrayRef<Row> Rows) {
  return pointsIn(M, Tiles.Statements, Rows).remove_divs().coalesce();
}

/// \p L holds the instances of one run of \p Phase. Threads scan the ranges
/// that this adds, so their code need not test what a single range ensures.
static void encloseRows(GpuLevel &L, const PlanNode &Phase) {
  isl::set Context = simpleContext(L.M), Scanned = Context;
  for (auto [Index, R] : enumerate(Phase.Rows)) {
    std::vector<Enclosure> &Ranges = L.Ranges.emplace_back();
    isl::set Lines = valuesOf(L.M, Phase, R);
    Lines.foreach_basic_set([&](const isl::basic_set &Line) {
      Ranges.push_back(enclose(Line, Context));
      return isl::stat::ok();
    });
    if (Ranges.size() != 1)
      continue;
    isl::set Bounds = isl::manage(isl_set_drop_constraints_not_involving_dims(
        Lines.release(), isl_dim_set, 0, 1));
    isl::aff Value = isl::manage(isl_aff_var_on_domain(
        isl_local_space_from_space(Bounds.get_space().release()), isl_dim_set,
        0));
    Scanned =
        Scanned.intersect(confine(Bounds, Value, ownName(Index)).params());
  }
  L.M.Context = Scanned;
}

/// Skewing leaves most of the boxes around a pipeline empty, so each wave gets
/// a grid of its own.
static std::vector<Enclosure> encloseWave(const Model &M,
                                          const PlanNode &Kernel) {
  unsigned Rows = Kernel.Rows.size();
  isl::set Points = isl::manage(
      isl_set_add_dims(isl_set_from_basic_set(isl_set_simple_hull(
                           valuesOf(M, Kernel, Kernel.Rows).release())),
                       isl_dim_set, Rows));
  if (Points.is_null())
    return {};
  isl::local_space Space(Points.get_space());
  auto Along = [&](unsigned Dim) {
    return isl::aff::var_on_domain(Space, isl::dim::set, Dim);
  };
  isl::aff Wave(Space);
  for (auto [Row, Extent] : enumerate(Kernel.Extents)) {
    isl::aff Place = Along(Rows + Row);
    Points = confine(Points, Along(Row).sub(Place.scale(Extent.Size)),
                     startName(Row), Extent.Size);
    Wave = Wave.add(Place);
  }
  isl::set Places = isl::manage(isl_set_remove_dims(
      confine(Points, Wave, WaveName).release(), isl_dim_set, 0, Rows));
  std::vector<Enclosure> Ranges;
  for (unsigned Row = 0; Row + 1 < Rows; ++Row) {
    isl_set *Line = isl_set_remove_dims(Places.copy(), isl_dim_set, Row + 1,
                                        Rows - Row - 1);
    Ranges.push_back(
        enclose(isl::manage(isl_set_simple_hull(
                    isl_set_remove_dims(Line, isl_dim_set, 0, Row))),
                simpleContext(M)));
  }
  return Ranges;
}

/// Keeps the instances of \p Tiles whose values in \p Rows are the named ones,
/// or with \p Extents, are in the box that starts there.
static void confineRows(Model &M, const PlanNode &Tiles, ArrayRef<Row> Rows,
                        std::string (*Name)(unsigned),
                        ArrayRef<TileExtent> Extents = {}) {
  for (unsigned Which : Tiles.Statements) {
    Statement &S = M.Statements[Which];
    for (auto [Index, R] : enumerate(Rows))
      S.Domain = confine(S.Domain, R.at(Which).on(S), Name(Index),
                         Extents.empty() ? 1 : Extents[Index].Size);
  }
}

static void lowerLevel(GpuLevel &L, const GpuPlan &Whole);

/// Moves the child of \p Tiles, which is inside \p Outer, to a level of its
/// own.
static std::unique_ptr<GpuLevel> descend(const GpuLevel &Above, PlanNode &Tiles,
                                         ArrayRef<Row> Outer,
                                         const GpuPlan &Whole) {
  bool IsKernel = std::exchange(Tiles.IsThreaded, false);
  // A block that is a single phase needs no program of its own.
  bool IsFlat = IsKernel && isFlat(Tiles);
  auto L = std::make_unique<GpuLevel>();
  L->M = Above.M;
  L->P.Root =
      std::move((IsFlat ? Tiles.Children.front() : Tiles).Children.front());
  Tiles.Children.clear();
  L->NumOuterLoops = Outer.size();
  L->Runner = IsKernel && !IsFlat ? GpuLevel::Block : GpuLevel::Thread;
  L->Shared = IsKernel ? Whole.sharedBy(Tiles) : nullptr;
  confineRows(L->M, Tiles, Outer, IsKernel ? hostName : stepName);

  if (L->Shared && !L->Shared->Operands.empty()) {
    lowerStaged(*L, Tiles);
    return L;
  }
  if (L->Runner == GpuLevel::Block) {
    if (!Tiles.Rows.empty() && !Tiles.Extents.front().IsParallel)
      L->Places = encloseWave(L->M, Tiles);
    confineRows(L->M, Tiles, Tiles.Rows, firstName, Tiles.Extents);
    if (L->Shared)
      addWindowCopies(*L, Whole);
  } else {
    if (!IsKernel)
      encloseRows(*L, Tiles);
    confineRows(L->M, Tiles, Tiles.Rows, ownName);
    if (!IsKernel)
      Tiles.Rows.clear();
  }
  lowerLevel(*L, Whole);
  return L;
}

/// Threads test their own instances, so a block may run \p Phase at more steps
/// than it must. The exact steps of a skewed tile take isl seconds to scan.
static void loosenSteps(Model &M, const PlanNode &Phase, ArrayRef<Row> Loops) {
  isl::set Steps = valuesOf(M, Phase, Loops);
  for (unsigned S : Phase.Statements)
    M.Statements[S].Domain = Steps.preimage(applyRows(M, S, Loops));
}

static void splitAtTiles(GpuLevel &L, PlanNode &Node, std::vector<Row> Outer,
                         const GpuPlan &Whole) {
  if (Node.Kind == PlanNode::Tiles) {
    L.Inner[&Node] = descend(L, Node, Outer, Whole);
    if (L.Runner == GpuLevel::Block)
      loosenSteps(L.M, Node, Outer);
  }
  append_range(Outer, Node.Rows);
  for (PlanNode &Child : Node.Children)
    splitAtTiles(L, Child, Outer, Whole);
}

static void lowerLevel(GpuLevel &L, const GpuPlan &Whole) {
  splitAtTiles(L, L.P.Root, {}, Whole);
  L.Code = lowerPlan(L.M, {}, L.P, Machine());
}

std::unique_ptr<GpuLevel> isochron::lowerGpuPlan(const Model &M,
                                                 const GpuPlan &P) {
  auto Host = std::make_unique<GpuLevel>();
  Host->M = M;
  // The plan has already said where they live.
  for (Array &A : Host->M.Arrays)
    A.IsTemporary = false;
  Host->P.Root = P.Root;
  lowerLevel(*Host, P);
  return Host;
}
