#include "Bounds.h"
#include "GpuStaged.h"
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

/// Reads bounds off the constraints of \p Line. Exact extremes, in a skewed
/// tile, would have dozens of cases.
static Enclosure enclose(const isl::basic_set &Line, const isl::set &Context) {
  Enclosure Range;
  isl_constraint_list *List = isl_basic_set_get_constraint_list(Line.get());
  for (int Which = 0; Which < isl_constraint_list_size(List); ++Which) {
    isl_constraint *C = isl_constraint_list_get_at(List, Which);
    if (isl_constraint_involves_dims(C, isl_dim_set, 0, 1) == isl_bool_true) {
      isl::aff Bound = isl::manage(isl_aff_project_domain_on_params(
          isl_constraint_get_bound(C, isl_dim_set, 0)));
      bool IsBoth = isl_constraint_is_equality(C) == isl_bool_true;
      bool IsLow =
          isl_constraint_is_lower_bound(C, isl_dim_set, 0) == isl_bool_true;
      if (IsBoth || IsLow)
        Range.Lows.push_back(toExpression(Bound.ceil(), Context));
      if (IsBoth || !IsLow)
        Range.Highs.push_back(toExpression(Bound.floor(), Context));
    }
    isl_constraint_free(C);
  }
  isl_constraint_list_free(List);
  return Range;
}

/// \p M holds the instances of one run of \p Phase.
static std::vector<Enclosure> encloseRow(const Model &M, const PlanNode &Phase,
                                         const Row &R) {
  isl::set Values;
  for (unsigned S : Phase.Statements) {
    isl::set Own = M.Statements[S].Domain.apply(applyRows(M, S, R).as_map());
    Values = Values.is_null() ? Own : Values.unite(Own);
  }
  std::vector<Enclosure> Ranges;
  isl::manage(isl_set_remove_divs(Values.release()))
      .coalesce()
      .foreach_basic_set([&](const isl::basic_set &Line) {
        Ranges.push_back(enclose(Line, simpleContext(M)));
        return isl::stat::ok();
      });
  return Ranges;
}

static void lowerLevel(Level &L, const GpuPlan &Whole);

/// Moves the child of \p Tiles, which is inside \p Outer, to a level of its
/// own.
static std::unique_ptr<Level> descend(const Level &Above, PlanNode &Tiles,
                                      ArrayRef<Row> Outer,
                                      const GpuPlan &Whole) {
  auto L = std::make_unique<Level>();
  L->M = Above.M;
  L->P.Root = std::move(Tiles.Children.front());
  L->NumOuterLoops = Outer.size();
  Tiles.Children.clear();
  bool IsKernel = std::exchange(Tiles.IsThreaded, false);
  // A block that is a single phase needs no program of its own.
  bool IsFlat = L->P.Root.Kind == PlanNode::Tiles;
  if (IsFlat)
    L->P.Root = PlanNode(L->P.Root.Children.front());
  L->Runner = IsKernel && !IsFlat ? Level::Block : Level::Thread;

  bool IsStaged = !L->P.Root.Packed.empty();
  for (unsigned Which : Tiles.Statements) {
    Statement &S = L->M.Statements[Which];
    for (auto [Loop, R] : enumerate(Outer))
      S.Domain = confine(S.Domain, R.at(Which).on(S),
                         IsKernel ? hostName(Loop) : stepName(Loop));
  }
  if (!IsKernel)
    for (const Row &R : Tiles.Rows)
      L->Ranges.push_back(encloseRow(L->M, Tiles, R));
  for (unsigned Which : Tiles.Statements) {
    Statement &S = L->M.Statements[Which];
    for (auto [Index, R, Extent] : enumerate(Tiles.Rows, Tiles.Extents))
      if (L->Runner == Level::Thread)
        S.Domain = confine(S.Domain, R.at(Which).on(S), ownName(Index));
      else if (!IsStaged)
        S.Domain =
            confine(S.Domain, R.at(Which).on(S), firstName(Index), Extent.Size);
  }
  if (!IsKernel)
    Tiles.Rows.clear();
  if (IsStaged)
    lowerStaged(*L, Tiles, Whole.Staged.at(Tiles.Statements.front()));
  else
    lowerLevel(*L, Whole);
  return L;
}

static void splitAtTiles(Level &L, PlanNode &Node, std::vector<Row> Outer,
                         const GpuPlan &Whole) {
  if (Node.Kind == PlanNode::Tiles)
    L.Inner[&Node] = descend(L, Node, Outer, Whole);
  append_range(Outer, Node.Rows);
  for (PlanNode &Child : Node.Children)
    splitAtTiles(L, Child, Outer, Whole);
}

static void lowerLevel(Level &L, const GpuPlan &Whole) {
  splitAtTiles(L, L.P.Root, {}, Whole);
  L.Code = lowerPlan(L.M, {}, L.P, Machine());
}

std::unique_ptr<Level> isochron::lowerGpuPlan(const Model &M,
                                              const GpuPlan &P) {
  auto Host = std::make_unique<Level>();
  Host->M = M;
  // The plan has already said where they live.
  for (Array &A : Host->M.Arrays)
    A.IsTemporary = false;
  Host->P.Root = P.Root;
  lowerLevel(*Host, P);
  return Host;
}
