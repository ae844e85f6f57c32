#include "Memory.h"
#include "Branches.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace isochron;
using namespace llvm;

static bool isVector(const Value *V) { return V && V->getType()->isVectorTy(); }

Memory::Memory(IRBuilderBase &B, Evaluator &Values, unsigned NumArrays)
    : B(B), Values(Values) {
  // The lists grow quadratically, and so does the time to consult them.
  constexpr unsigned MostScopes = 48;
  if (NumArrays > MostScopes)
    return;
  MDBuilder MD(B.getContext());
  MDNode *Domain = MD.createAnonymousAliasScopeDomain("isochron");
  SmallVector<Metadata *> All;
  for (unsigned Array = 0; Array < NumArrays; ++Array)
    All.push_back(MD.createAnonymousAliasScope(Domain));
  for (Metadata *Own : All) {
    SmallVector<Metadata *> Others = All;
    erase(Others, Own);
    Scopes.emplace_back(MDNode::get(B.getContext(), Own),
                        MDNode::get(B.getContext(), Others));
  }
}

template <typename T> T *Memory::tag(T *Access, unsigned Array) {
  if (!Scopes.empty()) {
    Access->setMetadata(LLVMContext::MD_alias_scope, Scopes[Array].first);
    Access->setMetadata(LLVMContext::MD_noalias, Scopes[Array].second);
  }
  return Access;
}

Value *Memory::laneAddress(const Address &At, unsigned Lane) {
  if (isVector(At.Pointer))
    return B.CreateExtractElement(At.Pointer, Lane);
  if (!At.LaneStride || Lane == 0)
    return At.Pointer;
  return B.CreatePtrAdd(At.Pointer,
                        B.CreateMul(At.LaneStride, B.getInt64(Lane)));
}

Value *Memory::pointersOf(const Address &At) {
  if (!At.LaneStride)
    return Values.splat(At.Pointer);
  return B.CreatePtrAdd(At.Pointer, B.CreateMul(Values.splat(At.LaneStride),
                                                Values.emit(Linear{{}, 0, 1})));
}

/// Reads a table of rows, which the nest never writes.
Value *Memory::loadRow(const Address &At, Value *Mask) {
  Align Alignment(sizeof(uint64_t));
  if (isVector(At.Pointer) || At.LaneStride)
    return B.CreateMaskedGather(
        FixedVectorType::get(B.getPtrTy(), Values.Current.Lanes),
        pointersOf(At), Alignment, Mask ? Values.splat(Mask) : nullptr);
  auto Load = [&] {
    LoadInst *Row = B.CreateAlignedLoad(B.getPtrTy(), At.Pointer, Alignment);
    Row->setMetadata(LLVMContext::MD_invariant_load,
                     MDNode::get(B.getContext(), {}));
    return Row;
  };
  if (!Mask || is_contained(Values.Current.Masks, Mask))
    return Load();
  return emitOrZero(B, isVector(Mask) ? B.CreateOrReduce(Mask) : Mask, Load);
}

Memory::Address Memory::addressOf(const Location &At, Value *Mask) {
  // Members differ only in their constants, so those are added last, to a
  // pointer that all of them share.
  Address Result{At.Binding.Base};
  Value *Displacement = B.getInt64(0);
  auto Advance = [&](Value *Bytes) {
    if (isVector(Bytes) && Result.LaneStride)
      Result = {pointersOf(Result)};
    Result.Pointer = B.CreatePtrAdd(Result.Pointer, Bytes);
  };
  for (auto [Dim, Subscript] : zip(At.Binding.Dimensions, At.Subscripts)) {
    bool IsPerLane = Subscript.isIrregular() || isVector(Result.Pointer);
    Linear Varying{Subscript.Terms, 0, IsPerLane ? Subscript.PerLane : 0};
    if (!(Varying == Linear())) {
      Value *Factors[] = {Values.emit(Varying), Dim.ByteStride};
      Values.unify(Factors);
      Advance(B.CreateMul(Factors[0], Factors[1]));
    }
    if (Subscript.Constant != 0)
      Displacement = B.CreateAdd(
          Displacement,
          B.CreateMul(Dim.ByteStride, B.getInt64(Subscript.Constant)));
    if (!IsPerLane && Subscript.PerLane != 0) {
      Value *Stride =
          B.CreateMul(Dim.ByteStride, B.getInt64(Subscript.PerLane));
      Result.LaneStride =
          Result.LaneStride ? B.CreateAdd(Result.LaneStride, Stride) : Stride;
    }
    if (Dim.LoadsPointer) {
      Advance(std::exchange(Displacement, B.getInt64(0)));
      Result = {loadRow(Result, Mask)};
    }
  }
  Advance(Displacement);
  if (At.Offset)
    Advance(At.Offset);
  return Result;
}

std::optional<int64_t> Memory::strideInElements(const Address &At,
                                                Type *Element) const {
  auto *Bytes = dyn_cast_or_null<ConstantInt>(At.LaneStride);
  auto Size = static_cast<int64_t>(
      B.GetInsertBlock()->getDataLayout().getTypeSizeInBits(Element) / 8);
  if (!Bytes || Size == 0 || Bytes->getSExtValue() % Size != 0)
    return std::nullopt;
  return Bytes->getSExtValue() / Size;
}

Value *Memory::loadVector(const Location &From, const Address &At,
                          Value *Mask) {
  constexpr int64_t WidestInterleaving = 4;
  unsigned Lanes = Values.Current.Lanes;
  auto *Ty = FixedVectorType::get(From.Element, Lanes);
  Align Alignment = From.Binding.Alignment;
  Constant *Zero = Constant::getNullValue(Ty);
  auto Consecutive = [&](Value *Pointer, Value *Active) -> Value * {
    if (Active)
      return tag(B.CreateMaskedLoad(Ty, Pointer, Alignment, Active, Zero),
                 From.Array);
    return tag(B.CreateAlignedLoad(Ty, Pointer, Alignment), From.Array);
  };
  int64_t Stride = strideInElements(At, From.Element).value_or(0);
  if (Stride == 1)
    return Consecutive(At.Pointer, Mask);
  if (Stride == -1)
    return B.CreateVectorReverse(
        Consecutive(laneAddress(At, Lanes - 1),
                    Mask ? B.CreateVectorReverse(Mask) : nullptr));
  if (Mask)
    return tag(B.CreateMaskedGather(Ty, pointersOf(At), Alignment, Mask, Zero),
               From.Array);
  if (Stride > 1 && Stride <= WidestInterleaving) {
    // The last piece ends on the last lane's element, not beyond it.
    SmallVector<Value *, WidestInterleaving> Pieces;
    int64_t LastStart = (Lanes - 1) * (Stride - 1);
    for (int64_t Piece = 0; Piece < Stride; ++Piece)
      Pieces.push_back(
          Consecutive(B.CreateConstGEP1_64(From.Element, At.Pointer,
                                           std::min(Piece * Lanes, LastStart)),
                      nullptr));
    SmallVector<int, 16> Picks;
    for (int64_t Lane = 0; Lane < Lanes; ++Lane)
      Picks.push_back(static_cast<int>(
          Lane * Stride + (Lane * Stride < LastStart ? 0 : Stride - 1)));
    return B.CreateShuffleVector(concatenateVectors(B, Pieces), Picks);
  }
  Value *Result = PoisonValue::get(Ty);
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    Result = B.CreateInsertElement(
        Result,
        tag(B.CreateAlignedLoad(From.Element, laneAddress(At, Lane), Alignment),
            From.Array),
        Lane);
  return Result;
}

Instruction *Memory::storeVector(const Location &To, const Address &At,
                                 Value *V, Value *Mask) {
  unsigned Lanes = Values.Current.Lanes;
  Align Alignment = To.Binding.Alignment;
  auto Consecutive = [&](Value *Pointer, Value *Content,
                         Value *Active) -> Instruction * {
    if (Active)
      return tag(B.CreateMaskedStore(Content, Pointer, Alignment, Active),
                 To.Array);
    return tag(B.CreateAlignedStore(Content, Pointer, Alignment), To.Array);
  };
  int64_t Stride = strideInElements(At, To.Element).value_or(0);
  if (Stride == 1)
    return Consecutive(At.Pointer, V, Mask);
  if (Stride == -1)
    return Consecutive(laneAddress(At, Lanes - 1), B.CreateVectorReverse(V),
                       Mask ? B.CreateVectorReverse(Mask) : nullptr);
  if (Mask)
    return tag(B.CreateMaskedScatter(V, pointersOf(At), Alignment, Mask),
               To.Array);
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    tag(B.CreateAlignedStore(B.CreateExtractElement(V, Lane),
                             laneAddress(At, Lane), Alignment),
        To.Array);
  return nullptr;
}

static bool coincide(const Location &L, const Location &R) {
  return L.Array == R.Array && L.Element == R.Element && L.Offset == R.Offset &&
         L.Subscripts == R.Subscripts;
}

bool Memory::mayOverlap(const Location &L, const Location &R) const {
  if (L.Array != R.Array)
    return false;
  if (L.Offset || R.Offset)
    return true;
  int64_t LastLane = Values.Current.Lanes - 1;
  return all_of(zip(L.Subscripts, R.Subscripts), [&](auto Pair) {
    auto [First, Second] = Pair;
    return !First.hasSameTerms(Second) || First.isIrregular() ||
           First.PerLane != Second.PerLane ||
           std::abs(First.Constant - Second.Constant) <=
               std::abs(First.PerLane) * LastLane;
  });
}

Value *Memory::load(const Location &From, Value *Mask, bool MayBeEmpty) {
  bool IsUniform =
      !isVector(From.Offset) &&
      all_of(From.Subscripts, [](auto &S) { return S.isUniform(); });
  if (IsUniform && !MayBeEmpty)
    Mask = nullptr;
  for (const KnownCell &Cell : Cells)
    if (coincide(Cell.Where, From) && (!Cell.Mask || Cell.Mask == Mask))
      return Cell.Content;
  for (KnownCell &Cell : Cells)
    if (mayOverlap(Cell.Where, From))
      Cell.UnreadStore = nullptr;

  auto Load = [&](Value *Active) -> Value * {
    Address At = addressOf(From, Active);
    if (!IsUniform)
      return loadVector(From, At, Active);
    return tag(
        B.CreateAlignedLoad(From.Element, At.Pointer, From.Binding.Alignment),
        From.Array);
  };
  Value *Result = nullptr;
  if (Mask && (IsUniform || !isVector(Mask)))
    Result = emitOrZero(B, isVector(Mask) ? B.CreateOrReduce(Mask) : Mask,
                        [&] { return Load(nullptr); });
  else
    Result = Load(Mask);
  Cells.push_back({From, Mask, Result, nullptr});
  return Result;
}

void Memory::store(const Location &To, Value *V, Value *Mask) {
  for (KnownCell &Cell : Cells)
    if (Cell.UnreadStore && Cell.Mask == Mask && coincide(Cell.Where, To))
      std::exchange(Cell.UnreadStore, nullptr)->eraseFromParent();
  erase_if(Cells,
           [&](const KnownCell &Cell) { return mayOverlap(Cell.Where, To); });

  Instruction *Store = nullptr;
  auto Emit = [&](Value *Active) {
    Address At = addressOf(To, Active);
    if (isVector(At.Pointer) || At.LaneStride || isVector(V) || Active)
      Store = storeVector(To, At, Values.splat(V), Active);
    else
      Store = tag(B.CreateAlignedStore(V, At.Pointer, To.Binding.Alignment),
                  To.Array);
  };
  if (Mask && !isVector(Mask))
    emitIf(B, Mask, [&] { Emit(nullptr); });
  else
    Emit(Mask);
  if (!To.Offset)
    Cells.push_back({To, Mask, V, Store});
}

void Memory::prefetch(const Location &Soon) {
  if (any_of(Soon.Binding.Dimensions, [](auto &D) { return D.LoadsPointer; }))
    return;
  Address At = addressOf(Soon, nullptr);
  if (strideInElements(At, Soon.Element) == 1)
    B.CreateIntrinsic(
        Intrinsic::prefetch, B.getPtrTy(),
        {At.Pointer, B.getInt32(0), B.getInt32(3), B.getInt32(1)});
}
