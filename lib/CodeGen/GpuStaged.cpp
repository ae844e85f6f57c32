#include "GpuStaged.h"
#include "isochron/Lift/AffineEmitter.h"

using namespace isochron;
using namespace llvm;

namespace {

/// A thread's points along one row of a block or a chunk.
struct Axis {
  unsigned Row;
  Value *Start;
  int64_t Count, Spacing;
};

/// One operand on its way from global memory to the updates.
struct Stream {
  const StagedOperand &Layout;
  const StagedCode::Guarded &Fetch;
  Type *Element;
  /// The cells that this thread fetches, along the chunk and then across.
  SmallVector<Axis, 2> Axes;
  Value *TakesPart = nullptr;
  /// Registers.
  Value *Fetched = nullptr, *InUse = nullptr;
};

class StagedEmitter {
public:
  StagedEmitter(IRBuilderBase &B, const GpuLevel &L, const PlanNode &Kernel,
                Bindings &Bound, Evaluator &Values, const ThreadPlace &Place);

  void emit();

private:
  Value *addRegisters(int64_t Count);
  void addStream(const StagedOperand &Operand,
                 const StagedCode::Guarded &Fetch);
  void moveTo(const Axis &Along, int64_t Index);
  void forEachPoint(ArrayRef<Axis> Axes, Emission Body, int64_t Member = 0);
  void branch(Value *Condition, Emission Then, Emission Else = nullptr);
  Value *holds(const isl::ast_expr &Condition);
  void emitGuarded(const StagedCode::Guarded &Step);
  void emitAtPoints(ArrayRef<Axis> Axes, const StagedCode::Guarded &Step);
  void moveShared(const Stream &S, Value *Buffer, Value *InChunk,
                  const Axis *Across, Value *Registers, bool IsWrite);
  void commit(const Stream &S, Value *Buffer);
  void emitUpdates(Value *First, Value *Last, Value *Buffer);
  void emitChunks(Value *Low, Value *High);
  void emitLoops(unsigned Loop);

  IRBuilderBase &B;
  const GpuLevel &L;
  const StagedCode &Code;
  Bindings &Bound;
  Evaluator &Values;
  const ThreadPlace &Place;
  Machine Scalar;
  NestContext Nest;
  StepEmitter Steps;
  int64_t Threads;
  unsigned ChunkRow;
  /// The thread's accumulators.
  SmallVector<Axis, 4> Points;
  std::vector<Stream> Streams;
  /// Holds the offset of the half of shared memory that was filled last.
  Value *Half;
};

} // namespace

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

static int64_t countPoints(ArrayRef<Axis> Axes) {
  return product_of(map_range(Axes, [](const Axis &A) { return A.Count; }));
}

StagedEmitter::StagedEmitter(IRBuilderBase &B, const GpuLevel &L,
                             const PlanNode &Kernel, Bindings &Bound,
                             Evaluator &Values, const ThreadPlace &Place)
    : B(B), L(L), Code(*L.Staged), Bound(Bound), Values(Values), Place(Place),
      Nest{L.M, L.Code, Bound, Scalar}, Steps(B, Nest, Values, nullptr),
      Threads(product_of(threadsAlong(Kernel))),
      ChunkRow(Kernel.Rows.size() + Code.Loops.size() - 1),
      Half(emitSlot(B, B.getInt64Ty())) {
  B.CreateStore(B.getInt64(0), Half);
  SmallVector<int64_t, 4> Counts = threadsAlong(Kernel);
  for (auto [Row, Start] : enumerate(splitThread(B, Place.Thread, Counts)))
    Points.push_back(
        {unsigned(Row), Start, Kernel.Extents[Row].Grain, Counts[Row]});
  addRegisters(countPoints(Points));
  for (auto [Operand, Fetch] : zip(L.Shared->Operands, Code.Fetches))
    addStream(Operand, Fetch);
}

/// Binds the next of the arrays that lowering added. Cells outside the domain
/// are never loaded, and so start as zero.
Value *StagedEmitter::addRegisters(int64_t Count) {
  ValueType Type = L.M.Arrays[Bound.Arrays.size()].Element;
  auto *Ty = ArrayType::get(typeOf(B, Type), Count);
  AllocaInst *Slot = emitSlot(B, Ty);
  B.CreateStore(Constant::getNullValue(Ty), Slot);
  Bound.Arrays.push_back({Slot,
                          {{B.getInt64(bytesOf(Type))}},
                          commonAlignment(Slot->getAlign(), bytesOf(Type))});
  return Slot;
}

void StagedEmitter::addStream(const StagedOperand &Operand,
                              const StagedCode::Guarded &Fetch) {
  Stream S{Operand, Fetch, typeOf(B, L.M.Arrays[Bound.Arrays.size()].Element)};
  // At first there is a thread for each cell of the chunk, and each point.
  if (Operand.MovesInChunk)
    S.Axes.push_back({ChunkRow, nullptr, 1, StagedChunk});
  if (Operand.Across)
    S.Axes.push_back(Points[*Operand.Across]);
  SmallVector<Axis *, 2> FastestFirst(make_pointer_range(S.Axes));
  if (!Operand.IsFetchedAlongChunk)
    std::reverse(FastestFirst.begin(), FastestFirst.end());
  int64_t Used = 1;
  for (Axis *Along : FastestFirst) {
    int64_t Spacing = std::min(Along->Spacing, Threads / Used);
    Along->Count *= Along->Spacing / Spacing;
    Along->Spacing = Spacing;
    Along->Start =
        B.CreateAnd(B.CreateLShr(Place.Thread, Log2_64(Used)), Spacing - 1);
    Used *= Spacing;
  }
  S.TakesPart = Used == Threads
                    ? B.getTrue()
                    : B.CreateICmpULT(Place.Thread, B.getInt64(Used));
  S.Fetched = addRegisters(countPoints(S.Axes));
  S.InUse = addRegisters(Operand.Across ? Points[*Operand.Across].Count : 1);
  Streams.push_back(std::move(S));
}

/// The offset stays symbolic, so that points which differ by a constant share
/// their address arithmetic.
void StagedEmitter::moveTo(const Axis &Along, int64_t Index) {
  isl_ctx *Ctx = L.M.Ctx.get();
  auto Named = [&](const std::string &Name) {
    return isl_ast_expr_from_id(isl_id_alloc(Ctx, Name.c_str(), nullptr));
  };
  std::string Start = "#thread" + std::to_string(Along.Row);
  Values.bind(Start, Along.Start);
  Values.bind(memberName(Along.Row), B.getInt64(Index));
  Values.alias(ownName(Along.Row),
               isl::manage(isl_ast_expr_add(
                   isl_ast_expr_add(Named(firstName(Along.Row)), Named(Start)),
                   isl_ast_expr_from_val(
                       isl_val_int_from_si(Ctx, Index * Along.Spacing)))));
}

void StagedEmitter::forEachPoint(ArrayRef<Axis> Axes, Emission Body,
                                 int64_t Member) {
  if (Axes.empty()) {
    Values.bind(MemberName, B.getInt64(Member));
    return Body();
  }
  for (int64_t Index = 0; Index < Axes.front().Count; ++Index) {
    moveTo(Axes.front(), Index);
    forEachPoint(Axes.drop_front(), Body, Member * Axes.front().Count + Index);
  }
}

void StagedEmitter::branch(Value *Condition, Emission Then, Emission Else) {
  auto Afresh = [&](Emission Body) {
    Steps.forget();
    if (Body)
      Body();
    Steps.forget();
  };
  emitIf(B, Condition, [&] { Afresh(Then); }, [&] { Afresh(Else); });
}

Value *StagedEmitter::holds(const isl::ast_expr &Condition) {
  return asCondition(B, Values.emit(Condition));
}

void StagedEmitter::emitGuarded(const StagedCode::Guarded &Step) {
  branch(holds(Step.Condition), [&] { Steps.emit(Step.Call); });
}

/// Away from the domain's edges, one test serves all the points.
void StagedEmitter::emitAtPoints(ArrayRef<Axis> Axes,
                                 const StagedCode::Guarded &Step) {
  auto OneByOne = [&] { forEachPoint(Axes, [&] { emitGuarded(Step); }); };
  if (!Step.IsConvex || countPoints(Axes) <= 2)
    return OneByOne();
  SmallVector<Axis, 4> Corners(Axes);
  for (Axis &Along : Corners) {
    Along.Spacing *= Along.Count - 1;
    Along.Count = std::min<int64_t>(Along.Count, 2);
  }
  Value *IsInside = B.getTrue();
  forEachPoint(Corners, [&] {
    IsInside = B.CreateAnd(holds(Step.Condition), IsInside);
  });
  branch(
      IsInside, [&] { forEachPoint(Axes, [&] { Steps.emit(Step.Call); }); },
      OneByOne);
}

/// Moves the thread's cells along \p Across, or its one cell, between
/// \p Registers and the line of shared memory for value \p InChunk.
void StagedEmitter::moveShared(const Stream &S, Value *Buffer, Value *InChunk,
                               const Axis *Across, Value *Registers,
                               bool IsWrite) {
  int64_t Length = S.Layout.VectorLength;
  Value *First = B.CreateMul(
      InChunk, B.getInt64(S.Layout.MovesInChunk ? S.Layout.Pitch : 0));
  if (Across)
    First = B.CreateAdd(First, B.CreateMul(Across->Start, B.getInt64(Length)));
  Value *Line = B.CreateGEP(
      S.Element, B.CreatePtrAdd(Buffer, B.getInt64(S.Layout.Offset)), First);
  Type *Ty = Length == 1 ? S.Element : FixedVectorType::get(S.Element, Length);
  for (int64_t Index = 0; Index < (Across ? Across->Count : 1);
       Index += Length) {
    Value *Address = B.CreateConstGEP1_64(S.Element, Line,
                                          Across ? Index * Across->Spacing : 0);
    Value *Moved =
        IsWrite ? cast<Value>(PoisonValue::get(Ty)) : B.CreateLoad(Ty, Address);
    for (int64_t Lane = 0; Lane < Length; ++Lane) {
      Value *Register =
          B.CreateConstGEP1_64(S.Element, Registers, Index + Lane);
      if (!IsWrite) {
        B.CreateStore(Length == 1 ? Moved : B.CreateExtractElement(Moved, Lane),
                      Register);
        continue;
      }
      Value *Cell = B.CreateLoad(S.Element, Register);
      Moved = Length == 1 ? Cell : B.CreateInsertElement(Moved, Cell, Lane);
    }
    if (IsWrite)
      B.CreateStore(Moved, Address);
  }
}

void StagedEmitter::commit(const Stream &S, Value *Buffer) {
  const Axis *Across = S.Layout.Across ? &S.Axes.back() : nullptr;
  Axis Chunk = S.Layout.MovesInChunk ? S.Axes.front()
                                     : Axis{ChunkRow, B.getInt64(0), 1, 0};
  for (int64_t Index = 0; Index < Chunk.Count; ++Index)
    moveShared(S, Buffer,
               B.CreateAdd(Chunk.Start, B.getInt64(Index * Chunk.Spacing)),
               Across,
               B.CreateConstGEP1_64(S.Element, S.Fetched,
                                    Index * (Across ? Across->Count : 1)),
               /*IsWrite=*/true);
}

void StagedEmitter::emitUpdates(Value *First, Value *Last, Value *Buffer) {
  Values.bind(firstName(ChunkRow), First);
  Values.bind(ChunkEndName, Last);
  Value *Span = B.CreateSub(Last, First),
        *FullSpan = B.getInt64(StagedChunk - 1);
  auto Sweep = [&](Value *High, bool IsGuarded) {
    emitCount(B, B.getInt64(0), High, 1, [&](Value *At) {
      Steps.forget();
      for (const Stream &S : Streams)
        moveShared(S, Buffer, At,
                   S.Layout.Across ? &Points[*S.Layout.Across] : nullptr,
                   S.InUse, /*IsWrite=*/false);
      moveTo({ChunkRow, At, 1, 0}, 0);
      forEachPoint(Points, [&] {
        IsGuarded ? emitGuarded(Code.Update) : Steps.emit(Code.Update.Call);
      });
    });
    Steps.forget();
  };
  // Points outside the domain need no test: they are never stored. The loop
  // over a full chunk stands apart so that ptxas unrolls it.
  bool MayBeRagged = !Code.IsRagged.is_null();
  Value *IsPlain = B.CreateICmpEQ(Span, FullSpan);
  if (MayBeRagged)
    IsPlain = B.CreateAnd(IsPlain, B.CreateNot(holds(Code.IsRagged)));
  branch(
      IsPlain, [&] { Sweep(FullSpan, false); },
      [&] { Sweep(Span, MayBeRagged); });
}

/// Each trip fetches a chunk and uses the one before, so there is one more.
void StagedEmitter::emitChunks(Value *Low, Value *High) {
  Value *Chunk = B.getInt64(StagedChunk);
  emitCount(B, Low, B.CreateAdd(High, Chunk), StagedChunk, [&](Value *Next) {
    Value *HasNext = B.CreateICmpSLE(Next, High);
    Value *Filled = B.CreateLoad(B.getInt64Ty(), Half);
    Values.bind(firstName(ChunkRow), Next);
    for (const Stream &S : Streams)
      branch(B.CreateAnd(HasNext, S.TakesPart),
             [&] { emitAtPoints(S.Axes, S.Fetch); });
    branch(B.CreateICmpSGT(Next, Low), [&] {
      emitUpdates(B.CreateSub(Next, Chunk),
                  B.CreateBinaryIntrinsic(Intrinsic::smin, High,
                                          B.CreateSub(Next, B.getInt64(1))),
                  B.CreatePtrAdd(Place.Shared, Filled));
      if (!L.Shared->IsDoubled)
        emitBarrier(B);
    });
    branch(HasNext, [&] {
      Value *Other = L.Shared->IsDoubled
                         ? B.CreateXor(Filled, L.Shared->Bytes / 2)
                         : Filled;
      B.CreateStore(Other, Half);
      for (const Stream &S : Streams)
        branch(S.TakesPart,
               [&] { commit(S, B.CreatePtrAdd(Place.Shared, Other)); });
      emitBarrier(B);
    });
  });
}

void StagedEmitter::emitLoops(unsigned Loop) {
  const StagedCode::SerialLoop &Own = Code.Loops[Loop];
  branch(holds(Own.Runs), [&] {
    Value *Low = Values.emit(Own.Bounds.Low),
          *High = Values.emit(Own.Bounds.High);
    if (Loop + 1 == Code.Loops.size())
      return emitChunks(Low, High);
    emitCount(B, Low, High, 1, [&](Value *At) {
      Steps.forget();
      Values.bind(ownName(Points.size() + Loop), At);
      emitLoops(Loop + 1);
    });
  });
}

void StagedEmitter::emit() {
  emitAtPoints(Points, Code.Fill);
  emitLoops(0);
  emitAtPoints(Points, Code.Spill);
}

void isochron::emitStaged(IRBuilderBase &B, const GpuLevel &L,
                          const PlanNode &Kernel, Bindings Arrays,
                          Evaluator &Values, const ThreadPlace &Place) {
  StagedEmitter(B, L, Kernel, Arrays, Values, Place).emit();
}
