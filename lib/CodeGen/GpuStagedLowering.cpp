#include "Bounds.h"
#include "GpuStaged.h"
#include "isochron/Isl/Constraints.h"
#include "isochron/Model/Cells.h"
#include <numeric>

using namespace isochron;
using namespace llvm;

static isl::ast_expr named(const Model &M, const std::string &Name) {
  return isl::manage(
      isl_ast_expr_from_id(isl_id_alloc(M.Ctx.get(), Name.c_str(), nullptr)));
}

static isl::ast_expr number(const Model &M, int64_t Value) {
  return isl::manage(
      isl_ast_expr_from_val(isl_val_int_from_si(M.Ctx.get(), Value)));
}

namespace {

class StagedLowerer {
public:
  StagedLowerer(GpuLevel &L, const PlanNode &Kernel)
      : L(L), M(L.M), Kernel(Kernel), Which(Kernel.Statements.front()),
        S(M.Statements[Which]), Context(simpleContext(M)) {
    for (const PlanNode *Loop = &L.P.Root; Loop->Kind == PlanNode::Loop;
         Loop = &Loop->Children.front())
      Rows.push_back(Loop->Rows.front());
  }

  void run();

private:
  isl::set instancesAt(function_ref<bool(unsigned)> IsFixed) const;
  isl::ast_expr leastOf(const isl::set &Values, unsigned Dim) const;
  Step::Cell cellAt(const isl::set &Instances, unsigned Access) const;
  Step::Cell addArray(unsigned Like, ArrayRef<isl::ast_expr> Subscripts);
  StagedCode::Guarded addStep(Step New, const isl::set &Instances);
  StagedCode::Guarded addCopy(const Step::Cell &From, const Step::Cell &To,
                              const isl::set &Instances);
  void lowerLoops(StagedCode &Out) const;

  GpuLevel &L;
  Model &M;
  const PlanNode &Kernel;
  unsigned Which;
  const Statement &S;
  isl::set Context;
  std::vector<Row> Rows;
};

} // namespace

isl::set
StagedLowerer::instancesAt(function_ref<bool(unsigned)> IsFixed) const {
  isl::set Instances = S.Domain;
  for (auto [Index, R] : enumerate(Rows))
    if (IsFixed(Index))
      Instances = confine(Instances, R.at(Which).on(S), ownName(Index));
  return Instances;
}

isl::ast_expr StagedLowerer::leastOf(const isl::set &Values,
                                     unsigned Dim) const {
  return toExpression(isl::manage(isl_set_dim_min(Values.copy(), Dim)),
                      Context);
}

/// \p Instances all touch one cell.
Step::Cell StagedLowerer::cellAt(const isl::set &Instances,
                                 unsigned Access) const {
  Step::Cell Cell{S.Accesses[Access].Array};
  isl::set Cells = Instances.apply(S.Accesses[Access].Relation);
  for (unsigned Dim = 0; Dim < M.Arrays[Cell.Array].Rank; ++Dim)
    Cell.Subscripts.push_back(leastOf(Cells, Dim));
  return Cell;
}

Step::Cell StagedLowerer::addArray(unsigned Like,
                                   ArrayRef<isl::ast_expr> Subscripts) {
  Step::Cell Cell{static_cast<unsigned>(M.Arrays.size())};
  Cell.Subscripts.assign(Subscripts);
  M.Arrays.push_back(Array(M.Arrays[S.Accesses[Like].Array]));
  return Cell;
}

StagedCode::Guarded StagedLowerer::addStep(Step New,
                                           const isl::set &Instances) {
  New.Order.resize(New.Body.size());
  std::iota(New.Order.begin(), New.Order.end(), 0);
  std::string Name = "#node" + std::to_string(L.Code.Steps.size());
  L.Code.Steps[Name] = std::move(New);
  isl::set Where = Instances.params().coalesce();
  return {
      toCondition(Where, Context),
      isl::manage(isl_ast_expr_call(named(M, Name).release(),
                                    isl_ast_expr_list_alloc(M.Ctx.get(), 0))),
      isl_set_n_basic_set(Where.get()) == 1 &&
          isl_set_involves_locals(Where.get()) == isl_bool_false};
}

StagedCode::Guarded StagedLowerer::addCopy(const Step::Cell &From,
                                           const Step::Cell &To,
                                           const isl::set &Instances) {
  ValueType Type = M.Arrays[From.Array].Element;
  Step Copy;
  Copy.Accesses = {From, To};
  Copy.Body = {{Operation::Load, 0, Type}, {Operation::Store, 1, Type, {0}}};
  return addStep(std::move(Copy), Instances);
}

void StagedLowerer::lowerLoops(StagedCode &Out) const {
  unsigned Parallel = Kernel.Rows.size(), Serial = Rows.size() - Parallel;
  isl::set Points = S.Domain.apply(applyRows(M, Which, Rows).as_map());
  if (Points.is_null())
    return;
  auto Along = [&](unsigned Row) {
    return isl::aff::var_on_domain(isl::local_space(Points.get_space()),
                                   isl::dim::set, Row);
  };
  for (auto [Row, Extent] : enumerate(Kernel.Extents))
    Points = confine(Points, Along(Row), firstName(Row), Extent.Size);
  // The loops scan the hull of what any point of the block needs.
  isl::set Scanned = plainHull(
      isl::manage(isl_set_eliminate(Points.copy(), isl_dim_set, 0, Parallel)));
  for (unsigned Row = Parallel; Row < Rows.size(); ++Row) {
    if (Row > Parallel)
      Scanned = confine(Scanned, Along(Row - 1), ownName(Row - 1));
    Out.Loops.push_back({toCondition(Scanned.params(), Context),
                         boundsOf(Scanned, Row, Context)});
  }
  unsigned Chunk = Rows.size() - 1;
  isl::set Skipped =
      Scanned
          .intersect(isl::manage(
              isl_set_eliminate(Points.copy(), isl_dim_set, Parallel, Serial)))
          .subtract(Points)
          .intersect(parameterOn(Points, firstName(Chunk)).le_set(Along(Chunk)))
          .intersect(parameterOn(Points, ChunkEndName).ge_set(Along(Chunk)))
          .intersect_params(Context);
  if (!Skipped.is_empty().is_true())
    Out.IsRagged = toCondition(
        isl::manage(isl_set_remove_divs(Skipped.params().release())).coalesce(),
        Context);
}

void StagedLowerer::run() {
  StagedCode &Out = L.Staged.emplace();
  lowerLoops(Out);

  std::map<unsigned, Step::Cell> Replacements;
  unsigned Parallel = Kernel.Rows.size(), Chunk = Rows.size() - 1;
  unsigned Kept = findSameCell(S, S.Body.back().Ref);
  isl::set OfPoint = instancesAt([&](unsigned Row) { return Row < Parallel; });
  Step::Cell Home = cellAt(OfPoint, Kept);
  Replacements[Kept] = addArray(Kept, named(M, MemberName));
  Out.Fill = addCopy(Home, Replacements[Kept], OfPoint);
  Out.Spill = addCopy(Replacements[Kept], Home, OfPoint);

  for (const StagedOperand &Operand : L.Shared->Operands) {
    isl::set Readers = instancesAt([&](unsigned Row) {
      return Row == Chunk ? Operand.MovesInChunk
                          : Row >= Parallel || Row == Operand.Across ||
                                Kernel.Extents[Row].Size == 1;
    });
    Out.Fetches.push_back(
        addCopy(cellAt(Readers, Operand.Access),
                addArray(Operand.Access, named(M, MemberName)), Readers));
    Replacements[Operand.Access] = addArray(
        Operand.Access,
        Operand.Across ? named(M, memberName(*Operand.Across)) : number(M, 0));
  }

  isl::set Instance = instancesAt([](unsigned) { return true; });
  Step Update;
  for (unsigned Access = 0; Access < S.Accesses.size(); ++Access)
    Update.Accesses.push_back(Replacements.at(findSameCell(S, Access)));
  for (const isl::pw_aff &Index : S.Indices)
    Update.Indices.push_back(leastOf(Instance.apply(Index.as_map()), 0));
  Update.Body = S.Body;
  Out.Update = addStep(std::move(Update), Instance);
  L.Code.NumArrays = M.Arrays.size();
}

void isochron::lowerStaged(GpuLevel &L, const PlanNode &Kernel) {
  StagedLowerer(L, Kernel).run();
}
