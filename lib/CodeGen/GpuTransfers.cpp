#include "GpuTransfers.h"
#include "Bounds.h"
#include "isochron/Support/Refusal.h"

using namespace isochron;
using namespace llvm;

namespace {

/// The cells of one array, by what the nest does to them.
struct Footprint {
  isl::set Certain, Uncertain;
  /// Those whose first value matters, and those that may change.
  isl::set Needed, Written;
};

} // namespace

/// The instances whose read may see a value from before the nest.
static isl::set findExposed(const Model &M, ArrayRef<Dependence> Deps,
                            unsigned Which, unsigned Read) {
  isl::set Exposed = M.Statements[Which].Domain;
  for (const Dependence &D : Deps)
    if (D.Kind == Dependence::Flow && D.Sink == Which && D.SinkAccess == Read &&
        !M.Statements[D.Source].Accesses[D.SourceAccess].IsUncertain)
      Exposed = Exposed.subtract(D.Relation.range());
  return Exposed;
}

static std::optional<Footprint>
findFootprint(const Model &M, ArrayRef<Dependence> Deps, unsigned Array) {
  std::optional<Footprint> F;
  isl::set Context = simpleContext(M);
  auto Add = [&](isl::set &Union, const isl::set &Cells) {
    Union = Union.unite(Cells.intersect_params(Context)).coalesce();
  };
  for (auto [Which, S] : enumerate(M.Statements))
    for (auto [Index, A] : enumerate(S.Accesses)) {
      if (A.Array != Array)
        continue;
      isl::set Cells = A.Relation.range();
      if (!F) {
        isl::set None = isl::set::empty(Cells.get_space());
        F = {None, None, None, None};
      }
      Add(A.IsUncertain ? F->Uncertain : F->Certain, Cells);
      if (M.Arrays[Array].IsTemporary)
        continue;
      if (A.IsWrite)
        Add(F->Written, Cells);
      if (!A.IsWrite)
        Add(F->Needed, findExposed(M, Deps, Which, Index).apply(A.Relation));
      else if (A.IsUncertain)
        Add(F->Needed, Cells);
    }
  return F;
}

unsigned isochron::outermostOf(const Buffer &Layout) {
  return Layout.Innermost == 0 && Layout.Dimensions.size() > 1;
}

static isl::set asStored(const isl::set &Cells, const DeviceLayout &Layout) {
  isl_multi_aff *Skewing =
      isl_multi_aff_identity_on_domain_space(Cells.get_space().release());
  for (auto [Dim, Skew] : enumerate(Layout.Skew))
    if (Skew != 0)
      Skewing = isl_multi_aff_set_at(
          Skewing, Dim,
          isl_aff_set_coefficient_si(isl_multi_aff_get_at(Skewing, Dim),
                                     isl_dim_in, Layout.Innermost, -Skew));
  return Cells.apply(isl::manage(Skewing).as_map());
}

/// Adds loops that copy \p Cells from one array of \p T to another.
static void addCopy(GpuTransfer &T, const isl::set &Cells, unsigned From,
                    unsigned To, bool OnlyChanges) {
  Model &M = T.Loops.M;
  unsigned Which = M.Statements.size();
  std::vector<Row> Rows = addCopyStatement(M, Cells, From, To);
  if (OnlyChanges) {
    std::vector<Operation> &Body = M.Statements.back().Body;
    Operation Store = Body.back();
    Store.Predicate = 2;
    Body.back() = {Operation::Load, 1, Store.Type};
    Body.push_back({Operation::Compute, 0, {ValueType::Integer, 1}, {0, 1}});
    Body.push_back(Store);
  }
  T.Loops.P.Root.Statements.push_back(Which);
  T.Loops.P.Root.Children.push_back(
      encloseInLoops(Rows, {PlanNode::Statement, {Which}}));
}

/// Returns whether there is anything to copy.
static bool addSlab(GpuTransfer &T, unsigned Array, const isl::set &Cells,
                    const DeviceLayout &Layout) {
  if (!Cells.is_empty().is_false())
    return false;
  isl::set Context = simpleContext(T.Loops.M);
  GpuTransfer::Slab &Slab = T.Slabs[Array];
  Slab.Exists = toCondition(Cells.params().coalesce(), Context);
  if (!Layout.Dimensions.empty())
    Slab.Bounds =
        boundsOf(asStored(Cells, Layout), outermostOf(Layout), Context);
  return true;
}

static void startTransfer(const Model &M, GpuTransfer &T) {
  T.Loops.M = {M.Ctx, M.Context};
  T.Loops.P.Root.Kind = PlanNode::Sequence;
  for (StringRef Suffix : {"", "#image"})
    for (const Array &A : M.Arrays)
      T.Loops.M.Arrays.push_back({A.Name + Suffix.str(),
                                  A.Rank,
                                  {ValueType::Integer, A.Element.Bits}});
}

/// Lengthens \p Range to a multiple of \p Step values.
static void roundUp(Interval &Range, int64_t Step) {
  auto Number = [&](int64_t Value) {
    return isl_ast_expr_from_val(
        isl_val_int_from_si(Range.Low.ctx().get(), Value));
  };
  isl_ast_expr *Steps = isl_ast_expr_div(
      isl_ast_expr_sub(Range.High.release(), Range.Low.copy()), Number(Step));
  Range.High = isl::manage(
      isl_ast_expr_add(isl_ast_expr_add(Range.Low.copy(), Number(Step - 1)),
                       isl_ast_expr_mul(Steps, Number(Step))));
}

static DeviceLayout layOut(const Model &M, const Array &A, const Footprint &F,
                           const DeviceStorage &Storage) {
  DeviceLayout Layout;
  Layout.Skew = Storage.Skew;
  Layout.Innermost = Storage.Innermost;
  Layout.ElementBytes = bytesOf(A.Element);
  Layout.Dimensions.resize(A.Rank);
  isl::set Cells = asStored(F.Certain.unite(F.Uncertain), Layout);
  for (auto [Index, Dim] : enumerate(Layout.Dimensions))
    if (Storage.Dropped >> Index & 1)
      Dim.Origin = Buffer::Dimension::Dropped;
    else
      Dim.Bounds = boundsOf(Cells, Index, simpleContext(M));
  // The host's cache needs padded rows only if it writes across them. Otherwise
  // a row just starts a sector.
  constexpr int64_t SectorBytes = 32;
  if (A.Rank > 0 && Layout.Innermost + 1 == A.Rank && Layout.Skew.empty()) {
    Layout.Place = Buffer::Stack;
    if (Interval &Row = Layout.Dimensions.back().Bounds;
        A.Rank > 1 && !Row.Low.is_null() && Layout.ElementBytes >= 4)
      roundUp(Row, SectorBytes / Layout.ElementBytes);
  }
  return Layout;
}

Error isochron::lowerTransfers(const Model &M, ArrayRef<Dependence> Deps,
                               const GpuPlan &P, GpuTransfers &Out) {
  SmallVector<bool> IsWrittenUncertainly(M.Arrays.size());
  for (const Statement &S : M.Statements) {
    for (const Operation &Op : S.Body)
      if (Op.Offset)
        return refuse("data decides which elements of '" +
                      M.Arrays[S.Accesses[Op.Ref].Array].Name + "' it reads");
    for (const Access &A : S.Accesses)
      IsWrittenUncertainly[A.Array] |= A.IsWrite && A.IsUncertain;
  }
  startTransfer(M, Out.In);
  startTransfer(M, Out.Out);
  for (auto [Which, A] : enumerate(M.Arrays)) {
    std::optional<Footprint> F;
    if (P.Storage[Which].IsRegister || !(F = findFootprint(M, Deps, Which)))
      continue;
    // An element that the nest might not touch might not exist.
    if (!A.IsTemporary && F->Uncertain.intersect_params(M.Context)
                              .is_subset(F->Certain)
                              .is_false())
      return refuse("data decides whether it touches some elements of '" +
                    A.Name + "'");
    const DeviceLayout &Layout = Out.Layouts[Which] =
        layOut(M, A, *F, P.Storage[Which]);
    unsigned Image = M.Arrays.size() + Which;
    if (addSlab(Out.In, Which, F->Needed, Layout))
      addCopy(Out.In, F->Needed, Which, Image, false);
    // An element that the nest leaves alone may be read-only, or be read by
    // another thread.
    if (addSlab(Out.Out, Which, F->Written, Layout))
      addCopy(Out.Out, F->Written, Image, Which, IsWrittenUncertainly[Which]);
  }
  for (GpuLevel *L : {&Out.In.Loops, &Out.Out.Loops})
    if (!L->M.Statements.empty())
      L->Code = lowerPlan(L->M, {}, L->P, Machine());
  return Error::success();
}

void isochron::emitTransfer(IRBuilderBase &B, const GpuTransfer &T,
                            ArrayRef<ArrayBinding> Arrays, Evaluator Values) {
  if (T.Slabs.empty())
    return;
  Value *Any = PoisonValue::get(B.getInt64Ty());
  unique_value Differs(new ICmpInst(CmpInst::ICMP_NE, Any, Any));
  Bindings Bound;
  Bound.Arrays.assign(Arrays);
  Bound.Payloads = {cast<Instruction>(Differs.get())};
  Machine Scalar;
  NestContext Nest{T.Loops.M, T.Loops.Code, Bound, Scalar};
  Values.forget();
  LoopEmitter(B, Nest, Values, nullptr).emit(T.Loops.Code.Root);
}
