#include "GpuStaged.h"
#include "Bounds.h"
#include "isochron/Lift/AffineEmitter.h"
#include "isochron/Model/Cells.h"
#include <numeric>

using namespace isochron;
using namespace llvm;

/// The place of a point in its block or chunk, and among a thread's points.
static std::string localName(unsigned Row) {
  return "#local" + std::to_string(Row);
}
static std::string threadName(unsigned Row) {
  return "#thread" + std::to_string(Row);
}
constexpr char MemberName[] = "#member";
/// The last value of the chunk.
constexpr char ChunkEndName[] = "#end";

static isl::ast_expr named(const Model &M, const std::string &Name) {
  return isl::manage(
      isl_ast_expr_from_id(isl_id_alloc(M.Ctx.get(), Name.c_str(), nullptr)));
}

static isl::ast_expr number(const Model &M, int64_t Value) {
  return isl::manage(
      isl_ast_expr_from_val(isl_val_int_from_si(M.Ctx.get(), Value)));
}

static isl::ast_expr sum(isl::ast_expr L, isl::ast_expr R) {
  return isl::manage(isl_ast_expr_add(L.release(), R.release()));
}

namespace {

/// The registers and each operand's shared memory become arrays of the model,
/// after its own, so that ordinary steps can name them.
class StagedLowerer {
public:
  StagedLowerer(Level &L, const PlanNode &Kernel)
      : L(L), M(L.M), Kernel(Kernel), Which(Kernel.Statements.front()),
        S(M.Statements[Which]), Context(simpleContext(M)) {
    for (const PlanNode *Loop = &L.P.Root; Loop->Kind == PlanNode::Loop;
         Loop = &Loop->Children.front())
      Rows.push_back(Loop->Rows.front());
  }

  void run(const Staging &Layout);

private:
  isl::set instancesAt(function_ref<bool(unsigned)> IsFixed) const;
  isl::ast_expr leastOf(const isl::set &Values, unsigned Dim) const;
  Step::Cell cellAt(const isl::set &Instances, unsigned Access) const;
  Step::Cell addArray(unsigned Like, ArrayRef<isl::ast_expr> Subscripts);
  StagedCode::Guarded addStep(Step New, const isl::set &Instances);
  StagedCode::Guarded addCopy(const Step::Cell &From, const Step::Cell &To,
                              const isl::set &Instances);
  void lowerLoops(StagedCode &Out) const;

  Level &L;
  Model &M;
  const PlanNode &Kernel;
  unsigned Which;
  const Statement &S;
  isl::set Context;
  std::vector<Row> Rows;
};

class StagedEmitter {
public:
  StagedEmitter(IRBuilderBase &B, const Level &L, const PlanNode &Kernel,
                const NestContext &Nest, Evaluator &Values, Value *Thread)
      : B(B), M(L.M), Code(*L.Staged), Kernel(Kernel), Values(Values),
        Steps(B, Nest, Values, nullptr), Thread(Thread),
        Counts(threadsAlong(Kernel)),
        ChunkRow(Kernel.Rows.size() + Code.Loops.size() - 1) {}

  void emit();

private:
  void moveTo(unsigned Row, const std::string &Start, int64_t Offset);
  void forEachMember(Emission Body, unsigned Row = 0, int64_t Member = 0);
  void guard(const isl::ast_expr &Condition, Emission Then,
             Emission Else = nullptr);
  void emitGuarded(const StagedCode::Guarded &Step);
  void emitFetch(const StagedOperand &Operand, const StagedCode::Guarded &Step);
  void emitChunk(Value *First, Value *Last);
  void emitLoops(unsigned Loop);

  IRBuilderBase &B;
  const Model &M;
  const StagedCode &Code;
  const PlanNode &Kernel;
  Evaluator &Values;
  StepEmitter Steps;
  Value *Thread;
  SmallVector<int64_t, 4> Counts;
  unsigned ChunkRow;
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
  return {
      toCondition(Instances.params().coalesce(), Context),
      isl::manage(isl_ast_expr_call(named(M, Name).release(),
                                    isl_ast_expr_list_alloc(M.Ctx.get(), 0)))};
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
  isl::set Scanned = isl::manage(
      isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(
          isl_set_eliminate(Points.copy(), isl_dim_set, 0, Parallel)))));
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

void StagedLowerer::run(const Staging &Layout) {
  StagedCode &Out = L.Staged.emplace();
  Out.Layout = &Layout;
  lowerLoops(Out);

  std::map<unsigned, Step::Cell> Replacements;
  unsigned Parallel = Kernel.Rows.size(), Chunk = Rows.size() - 1;
  unsigned Kept = findSameCell(S, S.Body.back().Ref);
  isl::set OfPoint = instancesAt([&](unsigned Row) { return Row < Parallel; });
  Step::Cell Home = cellAt(OfPoint, Kept);
  Replacements[Kept] = addArray(Kept, named(M, MemberName));
  Out.Fill = addCopy(Home, Replacements[Kept], OfPoint);
  Out.Spill = addCopy(Replacements[Kept], Home, OfPoint);

  for (const StagedOperand &Operand : Layout.Operands) {
    isl::set Readers = instancesAt([&](unsigned Row) {
      return Row == Chunk ? Operand.MovesInChunk
                          : Row >= Parallel || Row == Operand.Across ||
                                Kernel.Extents[Row].Size == 1;
    });
    Step::Cell Copy = addArray(
        Operand.Access,
        {Operand.MovesInChunk ? named(M, localName(Chunk)) : number(M, 0),
         Operand.Across ? named(M, localName(*Operand.Across)) : number(M, 0)});
    Out.Fetches.push_back(
        addCopy(cellAt(Readers, Operand.Access), Copy, Readers));
    Replacements[Operand.Access] = Copy;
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

void isochron::lowerStaged(Level &L, const PlanNode &Kernel,
                           const Staging &Layout) {
  StagedLowerer(L, Kernel).run(Layout);
}

SmallVector<int64_t, 4> isochron::threadsAlong(const PlanNode &Tiles) {
  SmallVector<int64_t, 4> Counts;
  for (const TileExtent &Extent : Tiles.Extents)
    Counts.push_back(Extent.Size / Extent.Grain);
  return Counts;
}

SmallVector<Value *, 4> isochron::splitThread(IRBuilderBase &B, Value *Thread,
                                              ArrayRef<int64_t> Counts) {
  SmallVector<Value *, 4> Coordinates(Counts.size());
  for (unsigned Row = Counts.size(); Row-- > 0;) {
    Coordinates[Row] = B.CreateAnd(Thread, Counts[Row] - 1);
    Thread = B.CreateLShr(Thread, Log2_64(Counts[Row]));
  }
  return Coordinates;
}

/// Names stay symbolic, so that points which differ by a constant share their
/// address arithmetic.
void StagedEmitter::moveTo(unsigned Row, const std::string &Start,
                           int64_t Offset) {
  Values.alias(localName(Row), sum(named(M, Start), number(M, Offset)));
  Values.alias(ownName(Row),
               sum(named(M, firstName(Row)), named(M, localName(Row))));
}

/// A thread's points are adjacent in each row but the last, where neighbouring
/// threads take neighbouring points.
void StagedEmitter::forEachMember(Emission Body, unsigned Row, int64_t Member) {
  if (Row == Counts.size()) {
    Values.bind(MemberName, B.getInt64(Member));
    return Body();
  }
  int64_t Grain = Kernel.Extents[Row].Grain;
  for (int64_t Each = 0; Each < Grain; ++Each) {
    moveTo(Row, threadName(Row),
           Each * (Row + 1 == Counts.size() ? Counts.back() : 1));
    forEachMember(Body, Row + 1, Member * Grain + Each);
  }
}

void StagedEmitter::guard(const isl::ast_expr &Condition, Emission Then,
                          Emission Else) {
  auto Afresh = [&](Emission Body) {
    Steps.forget();
    if (Body)
      Body();
    Steps.forget();
  };
  emitIf(
      B, asCondition(B, Values.emit(Condition)), [&] { Afresh(Then); },
      [&] { Afresh(Else); });
}

void StagedEmitter::emitGuarded(const StagedCode::Guarded &Step) {
  guard(Step.Condition, [&] { Steps.emit(Step.Call); });
}

void StagedEmitter::emitFetch(const StagedOperand &Operand,
                              const StagedCode::Guarded &Step) {
  // The rows that the operand spans; threads run along the last.
  SmallVector<std::pair<unsigned, int64_t>, 2> Spans;
  if (Operand.MovesInChunk)
    Spans.emplace_back(ChunkRow, StagedChunk);
  if (Operand.Across)
    Spans.emplace_back(*Operand.Across, Kernel.Extents[*Operand.Across].Size);
  if (Operand.IsFetchedAlongChunk)
    std::reverse(Spans.begin(), Spans.end());
  int64_t Threads = product_of(Counts), Left = Threads, Rounds = 1;
  SmallVector<int64_t, 2> Shape(Spans.size());
  for (unsigned Dim = Spans.size(); Dim-- > 0; Left /= Shape[Dim]) {
    Shape[Dim] = std::min(Left, Spans[Dim].second);
    Rounds *= Spans[Dim].second / Shape[Dim];
  }
  SmallVector<Value *, 4> Start = splitThread(B, Thread, Shape);
  Value *TakesPart = Left == 1
                         ? B.getTrue()
                         : B.CreateICmpULT(Thread, B.getInt64(Threads / Left));
  emitIf(B, TakesPart, [&] {
    for (int64_t Round = 0; Round < Rounds; ++Round) {
      int64_t Rest = Round;
      for (auto [Dim, Span] : enumerate(Spans)) {
        std::string Name = "#fetch" + std::to_string(Dim);
        int64_t Turns = Span.second / Shape[Dim];
        Values.bind(Name, Start[Dim]);
        moveTo(Span.first, Name, Rest % Turns * Shape[Dim]);
        Rest /= Turns;
      }
      emitGuarded(Step);
    }
  });
}

void StagedEmitter::emitChunk(Value *First, Value *Last) {
  Values.bind(firstName(ChunkRow), First);
  Values.bind(ChunkEndName, Last);
  for (auto [Operand, Step] : zip(Code.Layout->Operands, Code.Fetches))
    emitFetch(Operand, Step);
  emitBarrier(B);
  auto Sweep = [&](Emission Update) {
    emitCount(B, B.getInt64(0), B.CreateSub(Last, First), 1, [&](Value *At) {
      Steps.forget();
      Values.bind(threadName(ChunkRow), At);
      moveTo(ChunkRow, threadName(ChunkRow), 0);
      forEachMember(Update);
    });
    Steps.forget();
  };
  // Points outside the domain need no test: they are never stored.
  auto Freely = [&] { Sweep([&] { Steps.emit(Code.Update.Call); }); };
  if (Code.IsRagged.is_null())
    Freely();
  else
    guard(
        Code.IsRagged, [&] { Sweep([&] { emitGuarded(Code.Update); }); },
        Freely);
  emitBarrier(B);
}

void StagedEmitter::emitLoops(unsigned Loop) {
  const StagedCode::SerialLoop &Own = Code.Loops[Loop];
  bool IsChunked = Loop + 1 == Code.Loops.size();
  guard(Own.Runs, [&] {
    Value *High = Values.emit(Own.Bounds.High);
    auto Iterate = [&](Value *At) {
      Steps.forget();
      if (IsChunked)
        return emitChunk(At, B.CreateBinaryIntrinsic(
                                 Intrinsic::smin, High,
                                 B.CreateAdd(At, B.getInt64(StagedChunk - 1))));
      Values.bind(ownName(Counts.size() + Loop), At);
      emitLoops(Loop + 1);
    };
    emitCount(B, Values.emit(Own.Bounds.Low), High, IsChunked ? StagedChunk : 1,
              Iterate);
  });
}

void StagedEmitter::emit() {
  for (auto [Row, At] : enumerate(splitThread(B, Thread, Counts))) {
    int64_t Spacing = Row + 1 == Counts.size() ? 1 : Kernel.Extents[Row].Grain;
    Values.bind(threadName(Row), B.CreateMul(At, B.getInt64(Spacing)));
  }
  forEachMember([&] { emitGuarded(Code.Fill); });
  emitLoops(0);
  forEachMember([&] { emitGuarded(Code.Spill); });
}

void isochron::emitStaged(IRBuilderBase &B, const Level &L,
                          const PlanNode &Kernel, Bindings Arrays,
                          Evaluator &Values, const ThreadPlace &Place) {
  // Binds the next of the arrays that lowering added.
  auto Bind = [&](Value *Base, ArrayRef<int64_t> Strides) {
    int64_t Bytes = bytesOf(L.M.Arrays[Arrays.Arrays.size()].Element);
    ArrayBinding &New = Arrays.Arrays.emplace_back();
    New = {Base, {}, Align(Bytes)};
    for (int64_t Stride : Strides)
      New.Dimensions.push_back({B.getInt64(Stride * Bytes)});
  };
  int64_t Members = 1;
  for (const TileExtent &Extent : Kernel.Extents)
    Members *= Extent.Grain;
  Type *Element = typeOf(B, L.M.Arrays[Arrays.Arrays.size()].Element);
  Bind(emitSlot(B, ArrayType::get(Element, Members)), 1);
  for (const StagedOperand &Operand : L.Staged->Layout->Operands)
    Bind(B.CreatePtrAdd(Place.Shared, B.getInt64(Operand.Offset)),
         {Operand.Pitch, 1});
  Machine Scalar;
  NestContext Nest{L.M, L.Code, Arrays, Scalar};
  StagedEmitter(B, L, Kernel, Nest, Values, Place.Thread).emit();
}
