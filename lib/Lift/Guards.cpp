#include "Guards.h"
#include "isochron/Support/Refusal.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// A wider range of subscripts would cover other arrays.
constexpr int64_t MaxFixedRange = 1 << 20;

namespace {

class GuardPlanner : NestFacts {
public:
  GuardPlanner(const NestFacts &Facts, const isl::set &Context)
      : NestFacts(Facts), Context(Context) {}
  Expected<GuardPlan> run();

private:
  void findStages();
  unsigned stageOf(const isl::set &Parameters) const;
  isl::ast_expr test(const isl::set &Parameters) const;
  void planExecutions();
  Interval interval(isl::set Values);
  Box box(const isl::set &Cells, unsigned First);
  Box ends(const isl::set &Cells);
  isl::set cellsOf(ArrayRef<Instruction *> Accesses);
  bool readsNewCellInEachIteration(const LoadInst &Load);
  std::optional<DataBound> scan(Value *V, bool IsSigned);
  DataBound bound(Value *V);
  bool mayOverlap(const Layout &A, const Layout &B) const;
  bool mayReach(const Layout &L, const Value *Pointer) const;
  bool isFirstReadOf(const Layout &L, LoadInst &Load) const {
    return Nest.FirstReads.contains(&Load) && !L.hasRows() &&
           L.Planes == Values.address(Load.getPointerOperand()).Roots;
  }
  SmallVector<Instruction *> findWitnesses(const Instruction &Hoisted) const;
  void planRanges();
  bool usesBoxOfTables(const Layout &L);
  Error planExtent(unsigned Array);

  const isl::set &Context;
  GuardPlan Plan;
  DenseMap<const Value *, unsigned> Stages;
  std::vector<std::pair<isl::set, Interval>> Intervals;
};

} // namespace

static isl::set withoutUnusedParameters(const isl::set &Set) {
  return isl::manage(isl_set_drop_unused_params(Set.copy()));
}

/// Numbers the instructions that may trap in the order in which the nest meets
/// them. Any other has the highest number among those it depends on.
void GuardPlanner::findStages() {
  DenseMap<const Instruction *, const Instruction *> HoistedFrom;
  for (const auto &[Hoisted, Originals] : Nest.Origins)
    for (const Instruction *Original : Originals)
      HoistedFrom[Original] = Hoisted;
  for (BasicBlock *BB : Nest.Order)
    for (const Instruction &I : *BB)
      if (const Instruction *Hoisted = HoistedFrom.lookup(&I))
        Stages.try_emplace(Hoisted, Stages.size() + 1);
  for (const Instruction &I : Nest.prologue()) {
    unsigned Stage = 0;
    for (const Value *Operand : I.operands())
      Stage = std::max(Stage, Stages.lookup(Operand));
    unsigned Own = Stages.lookup(&I);
    Stages[&I] = Own ? std::max(Own, Stage + 1) : Stage;
  }
}

unsigned GuardPlanner::stageOf(const isl::set &Parameters) const {
  isl::set Used = withoutUnusedParameters(Parameters);
  unsigned Stage = 0;
  for (auto [Index, P] : enumerate(Isl.parameters()))
    if (Used.find_dim_by_id(isl::dim::param, Isl.parameterId(Index)) >= 0)
      for (unsigned A : P.Product)
        Stage = std::max(Stage, Stages.lookup(Values.atom(A).Source));
  return Stage;
}

isl::ast_expr GuardPlanner::test(const isl::set &Parameters) const {
  isl::set Simple =
      isl::manage(
          isl_set_compute_divs(withoutUnusedParameters(Parameters).release()))
          .coalesce();
  isl::ast_build Build =
      isl::ast_build::from_context(isl::set::universe(Simple.get_space()));
  return isl::manage(
      isl_ast_build_expr_from_set(Build.get(), Simple.release()));
}

/// The instructions whose execution shows that \p Hoisted cannot trap: its
/// originals, and the reads of other fields of the same structure.
SmallVector<Instruction *>
GuardPlanner::findWitnesses(const Instruction &Hoisted) const {
  auto RecordOf =
      [&](const Instruction &I) -> std::pair<const Value *, const Metadata *> {
    const MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa);
    if (!Tag || Tag->getOperand(0) == Tag->getOperand(1))
      return {&I, nullptr};
    int64_t Offset = 0;
    const Value *Base = GetPointerBaseWithConstantOffset(I.getOperand(0),
                                                         Offset, Nest.layout());
    if (!mdconst::extract<ConstantInt>(Tag->getOperand(2))->equalsInt(Offset))
      return {&I, nullptr};
    return {Base, Tag->getOperand(0)};
  };
  SmallVector<Instruction *> Witnesses;
  for (const auto &[Other, Originals] : Nest.Origins)
    if (RecordOf(*Other) == RecordOf(Hoisted))
      Witnesses.append(Originals);
  return Witnesses;
}

void GuardPlanner::planExecutions() {
  for (const auto &[Hoisted, Originals] : Nest.Origins) {
    GuardPlan::Execution &When = Plan.Executions[Hoisted];
    When.Stage = Stages.lookup(Hoisted);
    isl::set Certain = isl::set::empty(isl::space::params_alloc(Isl.Ctx, 0));
    for (const Instruction *Original : findWitnesses(*Hoisted)) {
      isl::set Runs = Isl.domain(Original->getParent()).params().coalesce();
      if (!Nest.predicateOf(Original) && stageOf(Runs) < When.Stage)
        Certain = Certain.unite(Runs);
      else if (is_contained(Originals, Original))
        When.IsExact = false;
    }
    if (!When.IsExact && Certain.intersect(Context).is_empty().is_true())
      Plan.Unhoistable.append(Originals);
    When.Certain = test(Certain);
  }
}

Interval GuardPlanner::interval(isl::set Range) {
  Range = Range.intersect_params(Context).coalesce();
  for (const auto &[Earlier, Known] : Intervals)
    if (isl_set_plain_is_equal(Earlier.get(), Range.get()) == isl_bool_true)
      return Known;
  isl::set Applies = Context.align_params(Range.get_space());
  isl::ast_build Build = isl::ast_build::from_context(Applies);
  auto Express = [&](const isl::pw_aff &End, long Otherwise) {
    isl::set Rest = Applies.subtract(End.domain());
    isl::pw_aff Total =
        End.union_add(isl::pw_aff(Rest, isl::val(Isl.Ctx, Otherwise)));
    return Build.expr_from(Total.coalesce());
  };
  // The extremes of a union can have exponentially many cases.
  Interval Result;
  isl::basic_set_list Pieces = Range.get_basic_set_list();
  for (int I = 0; I < Pieces.size().release(); ++I) {
    isl::set Piece = Pieces.at(I);
    Result.push_back(
        {Express(Piece.dim_min(0), 0), Express(Piece.dim_max(0), -1)});
  }
  Intervals.emplace_back(Range, Result);
  return Result;
}

Box GuardPlanner::box(const isl::set &Cells, unsigned First) {
  Box Result;
  for (int D = First, Rank = Cells.tuple_dim().release(); D < Rank; ++D)
    Result.push_back(
        interval(Cells.project_out(isl::dim::set, D + 1, Rank - D - 1)
                     .project_out(isl::dim::set, 0, D)));
  return Result;
}

/// A box around a triangle could reach well past its last cell.
Box GuardPlanner::ends(const isl::set &Cells) {
  auto Column = [&](const isl::set &Cell) {
    return interval(Cell.project_out(isl::dim::set, 0, 1));
  };
  return {interval(Cells.project_out(isl::dim::set, 1, 1)),
          Column(Cells.lexmin()), Column(Cells.lexmax())};
}

isl::set GuardPlanner::cellsOf(ArrayRef<Instruction *> Accesses) {
  std::set<std::pair<const BasicBlock *, SmallVector<Polynomial, 3>>> Seen;
  isl::set Cells;
  for (const Instruction *Access : Accesses) {
    const Reference &R = Memory.reference(Access);
    if (!Seen.emplace(Access->getParent(), R.Subscripts).second)
      continue;
    isl::set Touched = Isl.relation(R.Subscripts, Access->getParent())
                           .intersect_params(Context)
                           .range();
    Cells = Seen.size() == 1 ? Touched : Cells.unite(Touched);
  }
  return Cells;
}

bool GuardPlanner::readsNewCellInEachIteration(const LoadInst &Load) {
  const BasicBlock *Place = Load.getParent();
  return none_of(Nest.Order,
                 [&](BasicBlock *BB) {
                   return Isl.depth(BB) > Isl.depth(Place);
                 }) &&
         Isl.relation(Memory.reference(&Load).Subscripts, Place)
             .is_injective()
             .is_true();
}

/// Bounds a load by reading, beforehand, just the cells that it reads.
std::optional<DataBound> GuardPlanner::scan(Value *V, bool IsSigned) {
  auto *Load = dyn_cast<LoadInst>(V);
  if (!Load || !Flow.isComputed(V) || !Flow.operands(V).empty() ||
      !isPowerOf2_32(V->getType()->getIntegerBitWidth()))
    return std::nullopt;
  DataBound Result{DataBound::Scan};
  Result.Array = Memory.reference(Load).Array;
  const Layout &From = Memory.Layouts[Result.Array];
  // Reading a cell for each iteration would take as long as the nest does.
  if (readsNewCellInEachIteration(*Load))
    return std::nullopt;
  isl::set Cells = cellsOf(Load).coalesce();
  if (From.IsWritten || From.hasPlanes() || From.isPacked() ||
      (From.rank() > 1 && isl_set_is_box(Cells.get()) != isl_bool_true))
    return std::nullopt;
  Result.Cells = box(Cells, 0);
  Result.IsSigned = IsSigned;
  return Result;
}

DataBound GuardPlanner::bound(Value *V) {
  if (Nest.isInvariant(V))
    return {DataBound::Invariant, 0, 0, V};
  auto *I = cast<Instruction>(V);
  if (isa<SExtInst>(I) && !I->getOperand(0)->getType()->isIntegerTy(1))
    return bound(I->getOperand(0));
  if (auto Scan = isa<ZExtInst>(I) ? scan(I->getOperand(0), false)
                                   : scan(I, /*IsSigned=*/true))
    return *Scan;
  if (isa<ZExtInst>(I) && I->hasNonNeg())
    return bound(I->getOperand(0));
  bool IsResidue = I->getOpcode() == Instruction::URem ||
                   (I->getOpcode() == Instruction::SRem &&
                    isKnownNonNegative(I->getOperand(0), Nest.layout()));
  if (IsResidue && Nest.isInvariant(I->getOperand(1)))
    return {DataBound::Residue, 0, 0, I->getOperand(1)};
  auto *Extremum = dyn_cast<MinMaxIntrinsic>(I);
  if (Extremum && Extremum->isSigned()) {
    DataBound Result{Extremum->isMin() ? DataBound::Min : DataBound::Max};
    Result.Operands = {bound(Extremum->getLHS()), bound(Extremum->getRHS())};
    return Result;
  }
  ConstantRange Range = computeConstantRangeIncludingKnownBits(
      V, /*ForSigned=*/true, SimplifyQuery(Nest.layout()));
  return {DataBound::Fixed, Range.getSignedMin().getSExtValue(),
          Range.getSignedMax().getSExtValue()};
}

static bool isTight(const DataBound &B, bool Above) {
  if (B.Kind == DataBound::Fixed)
    return Above ? B.High < MaxFixedRange : B.Low > -MaxFixedRange;
  auto IsTight = [&](const DataBound &Part) { return isTight(Part, Above); };
  return B.Kind == (Above ? DataBound::Min : DataBound::Max)
             ? any_of(B.Operands, IsTight)
             : all_of(B.Operands, IsTight);
}

static bool haveDistinctTypes(const Instruction *A, const Instruction *B) {
  auto Anywhere = [](const Instruction *I) {
    return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(I),
                                            I->getAAMetadata());
  };
  TypeBasedAAResult Types(/*UsingTypeSanitizer=*/false);
  TargetLibraryInfoImpl Library{Triple()};
  TargetLibraryInfo Functions(Library);
  AAResults Aliases(Functions);
  Aliases.addAAResult(Types);
  return Aliases.isNoAlias(Anywhere(A), Anywhere(B));
}

/// Whether \p Pointer is a cell that divert() allocates.
static bool isOurs(const Value *Pointer, const Scratch &Nest) {
  return isa<Argument>(Pointer) && !Nest.hostValueOf(Pointer);
}

/// Whether the host shows that two pointers are into different objects.
static bool areSeparate(const Value *A, const Value *B, const Scratch &Nest) {
  A = getUnderlyingObject(A, 0);
  B = getUnderlyingObject(B, 0);
  if (isOurs(A, Nest) || isOurs(B, Nest))
    return true;
  if (!Nest.hostValueOf(A) || !Nest.hostValueOf(B))
    return false;
  A = getUnderlyingObject(Nest.hostValueOf(A));
  B = getUnderlyingObject(Nest.hostValueOf(B));
  auto IsConstant = [](const Value *V) {
    return isa<GlobalVariable>(V) && cast<GlobalVariable>(V)->isConstant();
  };
  return A != B && (IsConstant(A) || IsConstant(B) ||
                    (isIdentifiedObject(A) && isIdentifiedObject(B)) ||
                    (isIdentifiedFunctionLocal(A) && isa<Argument>(B)) ||
                    (isIdentifiedFunctionLocal(B) && isa<Argument>(A)));
}

bool GuardPlanner::mayReach(const Layout &L, const Value *Pointer) const {
  return !isOurs(Pointer, Nest) && any_of(L.Planes, [&](const Value *Plane) {
    return L.hasRows() || !areSeparate(Plane, Pointer, Nest);
  });
}

bool GuardPlanner::mayOverlap(const Layout &A, const Layout &B) const {
  if ((!A.IsWritten && !B.IsWritten) || A.IsTemporary || B.IsTemporary ||
      Memory.areInterleaved(A, B))
    return false;
  // Where the subscripts are data, C's rule on types may be all there is.
  auto HasOtherType = [&](const Instruction *First) {
    return all_of(B.Accesses, [&](const Instruction *Second) {
      return haveDistinctTypes(First, Second);
    });
  };
  if ((A.IsGathered || B.IsGathered) && !A.hasRows() && !B.hasRows() &&
      all_of(A.Accesses, HasOtherType))
    return false;
  if (B.hasRows())
    return !isOurs(A.Planes.front(), Nest);
  return any_of(B.Planes,
                [&](const Value *Plane) { return mayReach(A, Plane); });
}

void GuardPlanner::planRanges() {
  for (const auto &[Need, BB] : Isl.Nonlinear) {
    if (Isl.domain(BB).intersect_params(Context).is_empty().is_true())
      continue;
    GuardPlan::Range &R = Plan.Ranges.emplace_back();
    R.Bits = Need.Bits;
    R.IsSigned = Need.IsSigned;
    R.Curve.Rest = Need.Value;
    if (std::optional<Parabola> Curve = Values.asParabola(Need.Value)) {
      R.Curve = *Curve;
      R.Rows = interval(Isl.relation(Curve->Row, BB).range());
    }
    for (const auto &[Fixed, Factor] : Values.factorise(R.Curve.Rest))
      R.Terms.emplace_back(Fixed, interval(Isl.relation(Factor, BB).range()));
  }
}

/// The guard follows every pointer in a box of the tables, which must not be
/// jagged.
bool GuardPlanner::usesBoxOfTables(const Layout &L) {
  auto Last = find_if(reverse(L.Dimensions), [](const Layout::Dimension &D) {
    return D.LoadsPointer;
  });
  unsigned TableRank = L.Dimensions.rend() - Last;
  auto UseBox = [&](ArrayRef<Instruction *> Accesses) {
    isl::set Slots = cellsOf(Accesses)
                         .project_out(isl::dim::set, L.hasPlanes() + TableRank,
                                      L.Dimensions.size() - TableRank)
                         .project_out(isl::dim::set, 0, L.hasPlanes())
                         .coalesce();
    return isl_set_is_box(Slots.get()) == isl_bool_true;
  };
  // Where two subscripts index one table, a corner that no access uses may lie
  // beyond its end.
  if (any_of(ArrayRef(L.Dimensions).take_front(TableRank),
             [](const Layout::Dimension &D) { return !D.LoadsPointer; }))
    return UseBox(L.Accesses);
  return TableRank < 2 ||
         all_of(
             L.Accesses, [&](Instruction *Access) { return UseBox(Access); });
}

Error GuardPlanner::planExtent(unsigned Array) {
  if (Plan.Extents[Array])
    return Error::success();
  const Layout &L = Memory.Layouts[Array];
  const Instruction &Place = *L.Accesses.front();
  isl::set Cells = cellsOf(L.Accesses);
  GuardPlan::Extent Extent{L.isPacked() ? ends(Cells.coalesce())
                                        : box(Cells, L.hasPlanes())};

  if (!usesBoxOfTables(L))
    return refuseAt(Place, "it uses an irregular part of the tables of " +
                               Memory.describe(L.Planes.front()));

  for (const Instruction *Access : L.Accesses) {
    if (!L.IsGathered)
      break;
    auto &Terms = Extent.Gathers.emplace_back();
    for (const auto &[Fixed, Factor] :
         Values.factorise(Memory.reference(Access).Gathered))
      for (const auto &[Data, Scale] : Factor.terms()) {
        DataBound B = bound(Values.atom(Data.front()).Source);
        if (!isTight(B, true) || !isTight(B, false))
          return refuseAt(*Access, "a subscript of " +
                                       Memory.describe(L.Planes.front()) +
                                       " depends on data and may reach an "
                                       "array that the nest writes; declare "
                                       "the pointers restrict");
        Terms.emplace_back(Polynomial(Fixed, Scale), std::move(B));
      }
  }
  Plan.Extents[Array] = std::move(Extent);
  return Error::success();
}

Expected<GuardPlan> GuardPlanner::run() {
  findStages();
  planExecutions();
  if (!Plan.Unhoistable.empty())
    return std::move(Plan);
  for (const isl::set &Wrong : Isl.Exclusions)
    if (!Wrong.is_empty().is_true())
      Plan.Exclusions.push_back({test(Wrong), stageOf(Wrong)});
  planRanges();

  Plan.Extents.resize(Memory.Layouts.size());
  SmallSetVector<unsigned, 8> Measured;
  for (auto [Index, L] : enumerate(Memory.Layouts)) {
    for (unsigned Earlier = 0; Earlier < Index; ++Earlier)
      if (mayOverlap(Memory.Layouts[Earlier], L)) {
        Plan.Rivals.emplace_back(Earlier, Index);
        Measured.insert_range(ArrayRef<unsigned>{Earlier, unsigned(Index)});
      }
    if (!L.IsWritten)
      continue;
    if (L.rank() > 1 || L.hasPlanes() ||
        (L.rank() == 1 && !L.Dimensions.front().Stride.isConstant()))
      Measured.insert(Index);
    for (Instruction &I : Nest.prologue()) {
      auto *Load = dyn_cast<LoadInst>(&I);
      if (Load && !L.IsTemporary && !isFirstReadOf(L, *Load) &&
          mayReach(L, Load->getPointerOperand())) {
        Plan.Hoisted.emplace_back(Load, Index);
        Measured.insert(Index);
      }
    }
  }
  for (unsigned Array : Measured)
    if (Error E = planExtent(Array))
      return E;
  return std::move(Plan);
}

Expected<GuardPlan> lift::planGuards(const NestFacts &Facts,
                                     const isl::set &Context) {
  return GuardPlanner(Facts, Context).run();
}
