#include "Memory.h"
#include "isochron/Lift/Branches.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace isochron;
using namespace llvm;

static bool isVector(const Value *V) { return V && V->getType()->isVectorTy(); }

Memory::Memory(IRBuilderBase &B, Evaluator &Values, const Machine &Target,
               unsigned NumArrays)
    : B(B), Values(Values), Target(Target) {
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

/// The one element that \p Lane of \p At touches.
static Location inLane(Location At, unsigned Lane) {
  for (Linear &Subscript : At.Subscripts)
    Subscript.Constant += std::exchange(Subscript.PerLane, 0) * Lane;
  return At;
}

/// \p Whole is the address of \p At.
Value *Memory::laneAddress(const Location &At, const Address &Whole,
                           unsigned Lane) {
  if (isVector(At.Offset) ||
      any_of(At.Subscripts, [](const Linear &S) { return S.isIrregular(); }))
    return B.CreateExtractElement(Whole.Pointer, Lane);
  return addressOf(inLane(At, Lane), nullptr).Pointer;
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
  return emitValueIf(B, isVector(Mask) ? B.CreateOrReduce(Mask) : Mask, Load);
}

/// The bytes before \p Row of a packed array.
Value *Memory::rowStart(const ArrayBinding::Dimension &Dim, Value *Row) {
  Value *Operands[] = {Row, Dim.ByteStride};
  Values.unify(Operands);
  auto Number = [&](int64_t N) {
    return ConstantInt::getSigned(Row->getType(), N);
  };
  // Without a shift, later passes can turn the product into additions.
  bool IsEven = Dim.Growth % 2 == 0;
  Value *Curve = B.CreateMul(B.CreateMul(Row, B.CreateSub(Row, Number(1))),
                             Number(IsEven ? Dim.Growth / 2 : Dim.Growth));
  return B.CreateAdd(B.CreateMul(Row, Operands[1]),
                     IsEven ? Curve : B.CreateAShr(Curve, 1));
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
    if (Dim.Growth != 0) {
      Advance(rowStart(Dim, Values.emit(Subscript)));
      continue;
    }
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

/// Of \p Lanes elements from \p First on, the lane that owns each if lanes are
/// \p Stride apart, and \p Lanes for the gaps.
static SmallVector<int, 16> findOwners(int64_t First, int64_t Stride,
                                       unsigned Lanes) {
  SmallVector<int, 16> Owners;
  for (int64_t Place = First; Place < First + Lanes; ++Place)
    Owners.push_back(static_cast<int>(Place % Stride ? Lanes : Place / Stride));
  return Owners;
}

/// The elements whose owners are active in \p Mask, which may be null.
static Value *maskByOwner(IRBuilderBase &B, Value *Mask, ArrayRef<int> Owners) {
  auto *Ty = FixedVectorType::get(B.getInt1Ty(), Owners.size());
  return B.CreateShuffleVector(Mask ? Mask : Constant::getAllOnesValue(Ty),
                               Constant::getNullValue(Ty), Owners);
}

Value *Memory::loadVector(const Location &From, const Address &At,
                          Value *Mask) {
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
  prefetchRow(From, At.Pointer, Mask ? 0 : Stride);
  if (Stride == 1)
    return Consecutive(At.Pointer, Mask);
  if (Stride == -1)
    return B.CreateVectorReverse(
        Consecutive(laneAddress(From, At, Lanes - 1),
                    Mask ? B.CreateVectorReverse(Mask) : nullptr));
  bool IsInterleaved =
      Stride > 1 && Stride <= WidestInterleaving &&
      (!Mask || Target.hasMasksFor(From.Element->getScalarSizeInBits()));
  if (Mask && !IsInterleaved)
    return tag(B.CreateMaskedGather(Ty, pointersOf(At), Alignment, Mask, Zero),
               From.Array);
  if (IsInterleaved) {
    // The last piece ends on the last lane's element, not beyond it.
    SmallVector<Value *, WidestInterleaving> Pieces;
    int64_t LastStart = (Lanes - 1) * (Stride - 1);
    for (int64_t Piece = 0; Piece < Stride; ++Piece) {
      int64_t First = std::min(Piece * Lanes, LastStart);
      Pieces.push_back(Consecutive(
          B.CreateConstGEP1_64(From.Element, At.Pointer, First),
          Mask ? maskByOwner(B, Mask, findOwners(First, Stride, Lanes))
               : nullptr));
    }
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
        tag(B.CreateAlignedLoad(From.Element, laneAddress(From, At, Lane),
                                Alignment),
            From.Array),
        Lane);
  return Result;
}

Memory::Stores Memory::storeVector(const Location &To, const Address &At,
                                   Value *V, Value *Mask) {
  unsigned Lanes = Values.Current.Lanes;
  Align Alignment = To.Binding.Alignment;
  auto Consecutive = [&](Value *Pointer, Value *Content,
                         Value *Active) -> Stores {
    if (Active)
      return {tag(B.CreateMaskedStore(Content, Pointer, Alignment, Active),
                  To.Array)};
    return {tag(B.CreateAlignedStore(Content, Pointer, Alignment), To.Array)};
  };
  int64_t Stride = strideInElements(At, To.Element).value_or(0);
  prefetchRow(To, At.Pointer, Mask ? 0 : Stride);
  if (Stride == 1)
    return Consecutive(At.Pointer, V, Mask);
  if (Stride == -1)
    return Consecutive(laneAddress(To, At, Lanes - 1), B.CreateVectorReverse(V),
                       Mask ? B.CreateVectorReverse(Mask) : nullptr);

  Stores Each;
  if (Stride > 1 && Stride <= WidestInterleaving &&
      Target.hasMasksFor(To.Element->getScalarSizeInBits())) {
    for (int64_t First = 0; First <= (Lanes - 1) * Stride; First += Lanes) {
      SmallVector<int, 16> Owners = findOwners(First, Stride, Lanes);
      Each.append(Consecutive(
          B.CreateConstGEP1_64(To.Element, At.Pointer, First),
          B.CreateShuffleVector(V, Owners), maskByOwner(B, Mask, Owners)));
    }
    return Each;
  }
  if (Mask)
    return {tag(B.CreateMaskedScatter(V, pointersOf(At), Alignment, Mask),
                To.Array)};
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    Each.push_back(
        tag(B.CreateAlignedStore(B.CreateExtractElement(V, Lane),
                                 laneAddress(To, At, Lane), Alignment),
            To.Array));
  return Each;
}

static bool isUniform(const Location &At) {
  return !isVector(At.Offset) &&
         all_of(At.Subscripts, [](const Linear &S) { return S.isUniform(); });
}

static bool isComparable(const Linear &L, const Linear &R) {
  return L.hasSameTerms(R) && !L.isIrregular();
}

/// The lane of \p In that agrees with lane \p Lane of \p Of in every subscript
/// that can be compared.
std::optional<unsigned> Memory::findLane(const Location &In, const Location &Of,
                                         unsigned Lane) const {
  std::optional<int64_t> Found;
  for (auto [Own, Wanted] : zip(In.Subscripts, Of.Subscripts)) {
    if (!isComparable(Own, Wanted))
      continue;
    int64_t Gap = Wanted.Constant + Wanted.PerLane * Lane - Own.Constant;
    if (!Found && Own.PerLane != 0)
      Found = Gap / Own.PerLane;
    if (Gap != Own.PerLane * Found.value_or(0))
      return std::nullopt;
  }
  if (Found && (*Found < 0 || *Found >= Values.Current.Lanes))
    return std::nullopt;
  return Found.value_or(0);
}

bool Memory::mayOverlap(const Location &L, const Location &R) const {
  return L.Array == R.Array &&
         (L.Offset || R.Offset ||
          any_of(
              seq(isUniform(R) ? 1 : Values.Current.Lanes),
              [&](unsigned Lane) { return findLane(L, R, Lane).has_value(); }));
}

/// Builds a vector from lanes that are in registers already, as the neighbours
/// on a wavefront are. Returns null if a plain load is better.
Value *Memory::assemble(const Location &From) {
  unsigned Lanes = Values.Current.Lanes;
  if (From.Offset || isUniform(From))
    return nullptr;
  SmallVector<std::pair<Value *, unsigned>, 16> Sources(Lanes);
  unsigned Missing = Lanes;
  bool WasStored = false;
  for (const KnownCell &Cell : Cells) {
    if (Cell.Where.Array != From.Array || Cell.Where.Element != From.Element ||
        Cell.Mask || Cell.Where.Offset || !isVector(Cell.Content) ||
        !equal(Cell.Where.Subscripts, From.Subscripts, isComparable))
      continue;
    for (auto [Lane, Source] : enumerate(Sources))
      if (auto Found =
              Source.first ? std::nullopt : findLane(Cell.Where, From, Lane)) {
        Source = {Cell.Content, *Found};
        --Missing;
        WasStored |= Cell.WasStored;
      }
  }
  // A load that straddles a recent store waits for it to retire.
  if (Missing > Lanes / 4 + (Lanes == 2) ||
      (!WasStored &&
       strideInElements(addressOf(From, nullptr), From.Element) == 1))
    return nullptr;
  Value *Main = Sources[Lanes / 2].first ? Sources[Lanes / 2].first
                                         : Sources.front().first;
  if (!Main)
    return nullptr;
  SmallVector<int, 16> Picks;
  for (auto [Vector, Lane] : Sources)
    Picks.push_back(Vector == Main ? static_cast<int>(Lane) : PoisonMaskElem);
  Value *Result = B.CreateShuffleVector(Main, Picks);
  for (auto [Lane, Source] : enumerate(Sources))
    if (Source.first != Main)
      Result = B.CreateInsertElement(
          Result,
          Source.first ? B.CreateExtractElement(Source.first, Source.second)
                       : load(inLane(From, Lane), nullptr, false),
          Lane);
  return Result;
}

void Memory::noteRead(const Location &From) {
  for (KnownCell &Cell : Cells)
    if (mayOverlap(Cell.Where, From))
      Cell.Unread.clear();
}

Value *Memory::load(const Location &From, Value *Mask, bool MayBeEmpty) {
  bool IsUniform = isUniform(From);
  if (IsUniform && !MayBeEmpty)
    Mask = nullptr;
  for (const KnownCell &Cell : Cells)
    if (coincide(Cell.Where, From) && (!Cell.Mask || Cell.Mask == Mask))
      return Cell.Content;
  if (Value *Assembled = Mask ? nullptr : assemble(From)) {
    Cells.push_back({From, nullptr, Assembled});
    return Assembled;
  }
  noteRead(From);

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
    Result = emitValueIf(B, isVector(Mask) ? B.CreateOrReduce(Mask) : Mask,
                         [&] { return Load(nullptr); });
  else
    Result = Load(Mask);
  Cells.push_back({From, Mask, Result});
  return Result;
}

/// What a cell holds after a store to some lanes, if the others are known. A
/// load would have to wait until the masked store retires.
std::optional<Memory::KnownCell> Memory::merge(const Location &To, Value *V,
                                               Value *Mask) {
  if (!isVector(Mask) || To.Offset || isUniform(To))
    return std::nullopt;
  for (const KnownCell &Cell : Cells)
    if (Cell.Mask != Mask && coincide(Cell.Where, To) &&
        (!Cell.Mask || is_contained(Values.Current.Masks, Cell.Mask)))
      return KnownCell{
          To,
          Cell.Mask,
          B.CreateSelect(Mask, Values.splat(V), Values.splat(Cell.Content)),
          {},
          /*WasStored=*/true};
  return std::nullopt;
}

void Memory::store(const Location &To, Value *V, Value *Mask) {
  for (KnownCell &Cell : Cells)
    if (Cell.Mask == Mask && coincide(Cell.Where, To))
      eraseAll(Cell.Unread);
  std::optional<KnownCell> Merged = merge(To, V, Mask);

  Stores Made;
  auto Emit = [&](Value *Active) {
    Address At = addressOf(To, Active);
    if (isVector(At.Pointer) || At.LaneStride || isVector(V) || Active)
      Made = storeVector(To, At, Values.splat(V), Active);
    else
      Made = {tag(B.CreateAlignedStore(V, At.Pointer, To.Binding.Alignment),
                  To.Array)};
  };
  if (Mask && !isVector(Mask))
    emitIf(B, Mask, [&] { Emit(nullptr); });
  else
    Emit(Mask);
  erase_if(Cells,
           [&](const KnownCell &Cell) { return mayOverlap(Cell.Where, To); });
  if (!To.Offset)
    Cells.push_back({To, Mask, V, Made, /*WasStored=*/true});
  if (Merged)
    Cells.push_back(*Merged);
}
