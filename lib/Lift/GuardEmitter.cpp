#include "Calls.h"
#include "InvariantEmitter.h"
#include "isochron/Lift/Branches.h"
#include "isochron/Runtime/Footprints.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

namespace {

/// Inclusive; empty if High is below Low.
struct Span {
  Value *Low = nullptr, *High = nullptr;
};

/// The run-time form of a runtime::Footprint.
struct Footprint {
  struct Dimension {
    Value *Stride = nullptr;
    Span Subscripts;
    bool LoadsPointer = false;
  };
  Value *Base = nullptr;
  bool IsWritten = false;
  uint64_t ElementBytes = 1;
  SmallVector<Dimension, 3> Dimensions;
};

/// The first byte of a footprint without tables, and the one after its last.
struct Bytes {
  Value *Begin = nullptr, *End = nullptr, *IsEmpty = nullptr;
};

class GuardEmitter {
public:
  GuardEmitter(const LiftedNest::State &S, IRBuilderBase &B,
               ArrayRef<Value *> LiveIns, BasicBlock *Bail)
      : S(S), Layouts(S.Memory->Layouts), B(B), Out(S, B, LiveIns, Bail) {}
  Bindings run();

private:
  Value *min(Value *L, Value *R) {
    return B.CreateBinaryIntrinsic(Intrinsic::smin, L, R);
  }
  Value *max(Value *L, Value *R) {
    return B.CreateBinaryIntrinsic(Intrinsic::smax, L, R);
  }
  Value *isEmpty(Span Of) { return B.CreateICmpSLT(Of.High, Of.Low); }
  Span span(const Interval &I);
  void addScaled(Span &Sum, Value *Scale, Span Term);
  Value *allocate(uint64_t Words);
  Value *inspect(StringRef Name, Type *Result, ArrayRef<Value *> Arguments);

  Value *rowStart(int64_t Growth, Value *Slope, Value *Row);
  Span rowStarts(const Parabola &Curve, Span Rows);
  void testRanges();
  Value *baseOf(const Layout &L, Value *Plane);
  Footprint footprint(const Layout &L, Value *Plane, const Box &Cells);
  Footprint footprint(LoadInst &Hoisted);
  Value *store(ArrayRef<Footprint> All);
  Span bound(const DataBound &Of);
  SmallVector<Footprint, 1> footprints(unsigned Array);
  Value *cellsMayCoincide(const Footprint &F);
  Bytes bytes(const Footprint &F);
  void testApart(const Bytes &First, const Bytes &Second);
  void testOverlapsInline(ArrayRef<SmallVector<Footprint, 1>> ByArray);
  void testOverlapsByRows(ArrayRef<SmallVector<Footprint, 1>> ByArray);
  void testErrnoIsApart();
  ArrayBinding bind(const Layout &L);

  const LiftedNest::State &S;
  const std::vector<Layout> &Layouts;
  IRBuilderBase &B;
  InvariantEmitter Out;
  /// Equal intervals share their expressions.
  DenseMap<const isl_ast_expr *, Span> Spans;
};

} // namespace

Span GuardEmitter::span(const Interval &I) {
  if (I.empty())
    return {B.getInt64(0), B.getInt64(-1)};
  Span &Whole = Spans[I.front().Low.get()];
  if (Whole.Low)
    return Whole;
  for (const Extrema &Ends : I) {
    Span Piece{Out.expression(Ends.Low), Out.expression(Ends.High)};
    if (Whole.Low) {
      Value *IsFirst = isEmpty(Whole), *IsAbsent = isEmpty(Piece);
      auto Join = [&](Value *Old, Value *New, Value *Both) {
        return B.CreateSelect(IsFirst, New,
                              B.CreateSelect(IsAbsent, Old, Both));
      };
      Piece = {Join(Whole.Low, Piece.Low, min(Whole.Low, Piece.Low)),
               Join(Whole.High, Piece.High, max(Whole.High, Piece.High))};
    }
    Whole = Piece;
  }
  return Whole;
}

void GuardEmitter::addScaled(Span &Sum, Value *Scale, Span Term) {
  Value *First = Out.multiply(Scale, Term.Low);
  Value *Second = Out.multiply(Scale, Term.High);
  auto *Known = dyn_cast<ConstantInt>(Scale);
  bool Ascends = Known && !Known->isNegative();
  Sum = {Out.add(Sum.Low, Ascends ? First : min(First, Second)),
         Out.add(Sum.High, Ascends ? Second : max(First, Second))};
}

Value *GuardEmitter::allocate(uint64_t Words) {
  return emitSlot(B, ArrayType::get(B.getInt64Ty(), Words));
}

Value *GuardEmitter::inspect(StringRef Name, Type *Result,
                             ArrayRef<Value *> Arguments) {
  // It follows pointers, so everything else must have passed.
  Out.flush();
  return callRuntime(B, Name, Result, Arguments);
}

/// Growth * Row * (Row - 1) / 2 + Slope * Row.
Value *GuardEmitter::rowStart(int64_t Growth, Value *Slope, Value *Row) {
  Value *Pairs =
      B.CreateAShr(Out.multiply(Row, Out.add(Row, B.getInt64(-1))), 1);
  return Out.add(Out.multiply(Pairs, B.getInt64(Growth)),
                 Out.multiply(Slope, Row));
}

/// The extremes of a parabola are at its ends or next to its vertex.
Span GuardEmitter::rowStarts(const Parabola &Curve, Span Rows) {
  Value *Slope = Out.polynomial(Curve.Slope);
  Value *Vertex =
      B.CreateSDiv(Out.multiply(Slope, B.getInt64(Curve.Growth > 0 ? -1 : 1)),
                   B.getInt64(std::abs(Curve.Growth)));
  Value *First = rowStart(Curve.Growth, Slope, Rows.Low);
  Span Result{First, First};
  for (Value *Row : {Rows.High, Vertex, Out.add(Vertex, B.getInt64(1))}) {
    Value *Start =
        rowStart(Curve.Growth, Slope, max(Rows.Low, min(Row, Rows.High)));
    Result = {min(Result.Low, Start), max(Result.High, Start)};
  }
  return Result;
}

void GuardEmitter::testRanges() {
  for (const GuardPlan::Range &R : S.Guards.Ranges) {
    Span Sum{B.getInt64(0), B.getInt64(0)};
    Value *IsReached = B.getTrue();
    if (!R.Rows.empty()) {
      Sum = rowStarts(R.Curve, span(R.Rows));
      IsReached = B.CreateNot(isEmpty(span(R.Rows)));
    }
    for (const auto &[Factor, Values] : R.Terms) {
      addScaled(Sum, Out.polynomial({Factor, 1}), span(Values));
      IsReached = B.CreateNot(isEmpty(span(Values)));
    }
    int64_t Largest = maxUIntN(std::min(R.Bits - R.IsSigned, 63U));
    Value *IsOutside = B.CreateOr(
        B.CreateICmpSLT(Sum.Low, B.getInt64(R.IsSigned ? -Largest - 1 : 0)),
        B.CreateICmpSGT(Sum.High, B.getInt64(Largest)));
    Out.failIf(B.CreateAnd(IsReached, IsOutside));
  }
}

Value *GuardEmitter::baseOf(const Layout &L, Value *Plane) {
  Value *Root = Out.value(Plane);
  return L.Origin.isZero() ? Root
                           : B.CreatePtrAdd(Root, Out.polynomial(L.Origin));
}

Footprint GuardEmitter::footprint(const Layout &L, Value *Plane,
                                  const Box &Cells) {
  Footprint F{B.CreateFreeze(baseOf(L, Plane)), L.IsWritten,
              S.Nest.layout().getTypeStoreSize(L.Element)};
  if (L.isPacked()) {
    // One long row, from the first cell to the last.
    const Layout::Dimension &D = L.Dimensions.front();
    auto Bytes = static_cast<int64_t>(F.ElementBytes);
    Value *Slope = Out.polynomial(D.Stride.shrink(Bytes));
    auto Element = [&](Value *Row, Value *Column) {
      return Out.add(rowStart(D.Growth / Bytes, Slope, Row), Column);
    };
    Span Rows = span(Cells[0]);
    Value *First = Element(Rows.Low, span(Cells[1]).Low);
    Value *Last = B.CreateSelect(isEmpty(Rows), Out.add(First, B.getInt64(-1)),
                                 Element(Rows.High, span(Cells[2]).High));
    F.Dimensions.push_back({B.getInt64(Bytes), {First, Last}});
    return F;
  }
  for (auto [D, Subscripts] : zip_equal(L.Dimensions, Cells))
    F.Dimensions.push_back(
        {Out.polynomial(D.Stride), span(Subscripts), D.LoadsPointer});
  return F;
}

Footprint GuardEmitter::footprint(LoadInst &Hoisted) {
  return {B.CreateFreeze(Out.value(Hoisted.getPointerOperand())), false,
          S.Nest.layout().getTypeStoreSize(Hoisted.getType())};
}

/// Lays out \p All as an array of runtime::Footprint.
Value *GuardEmitter::store(ArrayRef<Footprint> All) {
  constexpr uint64_t Words = sizeof(runtime::Footprint) / sizeof(runtime::Int);
  Value *Memory = allocate(Words * All.size());
  for (auto [Index, F] : enumerate(All)) {
    SmallVector<Value *> Fields{F.Base, B.getInt64(F.IsWritten),
                                B.getInt64(F.ElementBytes),
                                B.getInt64(F.Dimensions.size())};
    for (const Footprint::Dimension &D : F.Dimensions)
      Fields.append({D.Stride, D.Subscripts.Low, D.Subscripts.High,
                     B.getInt64(D.LoadsPointer)});
    for (auto [Word, Field] : enumerate(Fields))
      B.CreateStore(Field, B.CreateConstGEP1_64(B.getInt64Ty(), Memory,
                                                Index * Words + Word));
  }
  return Memory;
}

Span GuardEmitter::bound(const DataBound &Of) {
  if (Of.Kind == DataBound::Fixed)
    return {B.getInt64(Of.Low), B.getInt64(Of.High)};
  if (Of.Source) {
    Value *Only =
        B.CreateSExt(B.CreateFreeze(Out.value(Of.Source)), B.getInt64Ty());
    if (Of.Kind == DataBound::Invariant)
      return {Only, Only};
    Out.failIf(B.CreateICmpSLT(Only, B.getInt64(1)));
    return {B.getInt64(0), B.CreateSub(Only, B.getInt64(1))};
  }
  if (Of.Kind == DataBound::Scan) {
    const Layout &L = Layouts[Of.Array];
    Value *Range = allocate(2);
    inspect("isochron_find_range", B.getVoidTy(),
            {store(footprint(L, L.Planes.front(), Of.Cells)),
             B.getInt64(Of.IsSigned), Range});
    return {B.CreateLoad(B.getInt64Ty(), Range),
            B.CreateLoad(B.getInt64Ty(),
                         B.CreateConstGEP1_64(B.getInt64Ty(), Range, 1))};
  }
  Span L = bound(Of.Operands[0]), R = bound(Of.Operands[1]);
  if (Of.Kind == DataBound::Min)
    return {min(L.Low, R.Low), min(L.High, R.High)};
  return {max(L.Low, R.Low), max(L.High, R.High)};
}

/// One for each plane of \p Array.
SmallVector<Footprint, 1> GuardEmitter::footprints(unsigned Array) {
  const std::optional<GuardPlan::Extent> &Extent = S.Guards.Extents[Array];
  if (!Extent)
    return {};
  std::optional<Span> Gathered;
  for (const auto &Terms : Extent->Gathers) {
    Span Sum{B.getInt64(0), B.getInt64(0)};
    for (const auto &[Scale, Data] : Terms)
      addScaled(Sum, Out.polynomial(Scale), bound(Data));
    Gathered = Gathered ? Span{min(Gathered->Low, Sum.Low),
                               max(Gathered->High, Sum.High)}
                        : Sum;
  }
  SmallVector<Footprint, 1> All;
  for (Value *Plane : Layouts[Array].Planes) {
    All.push_back(footprint(Layouts[Array], Plane, Extent->Cells));
    if (Gathered)
      All.back().Dimensions.push_back({B.getInt64(1), *Gathered});
  }
  return All;
}

/// Each stride must clear all that the smaller ones can reach.
Value *GuardEmitter::cellsMayCoincide(const Footprint &F) {
  SmallVector<std::pair<Value *, Value *>> Steps;
  for (const Footprint::Dimension &D : F.Dimensions) {
    Value *Size = max(D.Stride, Out.multiply(D.Stride, B.getInt64(-1)));
    Steps.emplace_back(Size, B.CreateSub(D.Subscripts.High, D.Subscripts.Low));
    if (D.LoadsPointer)
      Steps.clear();
  }
  Value *Found = B.getFalse();
  for (const auto &Step : Steps) {
    Value *Reach = B.getInt64(F.ElementBytes);
    for (const auto &Other : Steps)
      if (&Other != &Step)
        Reach = Out.add(
            Reach, Out.multiply(
                       B.CreateSelect(B.CreateICmpSLE(Other.first, Step.first),
                                      Other.first, B.getInt64(0)),
                       Other.second));
    Found = B.CreateOr(B.CreateAnd(B.CreateICmpSGT(Step.second, B.getInt64(0)),
                                   B.CreateICmpSLT(Step.first, Reach)),
                       Found);
  }
  return Found;
}

Bytes GuardEmitter::bytes(const Footprint &F) {
  Value *Base = B.CreatePtrToInt(F.Base, B.getInt64Ty());
  Span Sum{B.getInt64(0), B.getInt64(F.ElementBytes)};
  Value *IsEmpty = B.getFalse();
  for (const Footprint::Dimension &D : F.Dimensions) {
    addScaled(Sum, D.Stride, D.Subscripts);
    IsEmpty = B.CreateOr(isEmpty(D.Subscripts), IsEmpty);
  }
  return {Out.add(Base, Sum.Low), Out.add(Base, Sum.High), IsEmpty};
}

void GuardEmitter::testApart(const Bytes &First, const Bytes &Second) {
  Value *Meet = B.CreateAnd(B.CreateICmpSLT(First.Begin, Second.End),
                            B.CreateICmpSLT(Second.Begin, First.End));
  Out.failIf(B.CreateAnd(
      Meet, B.CreateNot(B.CreateOr(First.IsEmpty, Second.IsEmpty))));
}

void GuardEmitter::testOverlapsInline(
    ArrayRef<SmallVector<Footprint, 1>> ByArray) {
  SmallVector<SmallVector<Bytes, 1>> Covered(ByArray.size());
  SmallVector<bool> HasRival(ByArray.size());
  for (auto [First, Second] : S.Guards.Rivals)
    HasRival[First] = HasRival[Second] = true;
  for (unsigned Array : make_second_range(S.Guards.Hoisted))
    HasRival[Array] = true;
  for (auto [Planes, Own, IsCompared] : zip(ByArray, Covered, HasRival))
    for (const Footprint &F : Planes) {
      if (!IsCompared && Planes.size() == 1)
        break;
      Bytes Plane = bytes(F);
      for (const Bytes &Earlier : Own)
        if (F.IsWritten)
          testApart(Earlier, Plane);
      Own.push_back(Plane);
    }
  for (auto [First, Second] : S.Guards.Rivals)
    for (const Bytes &L : Covered[First])
      for (const Bytes &R : Covered[Second])
        testApart(L, R);
  for (auto [Load, Array] : S.Guards.Hoisted)
    for (const Bytes &Written : Covered[Array])
      testApart(bytes(footprint(*Load)), Written);
}

void GuardEmitter::testOverlapsByRows(
    ArrayRef<SmallVector<Footprint, 1>> ByArray) {
  SmallVector<Footprint> All;
  for (const auto &Planes : ByArray)
    All.append(Planes);
  SmallPtrSet<const LoadInst *, 8> Seen;
  for (LoadInst *Load : make_first_range(S.Guards.Hoisted))
    if (Seen.insert(Load).second)
      All.push_back(footprint(*Load));
  Out.failIf(B.CreateIsNull(inspect("isochron_are_disjoint", B.getInt64Ty(),
                                    {store(All), B.getInt64(All.size())})));
}

/// The model does not know that calls write a cell which a pointer may reach.
void GuardEmitter::testErrnoIsApart() {
  Value *Errno = inspect("__errno_location", B.getPtrTy(), {});
  for (const Layout &L : Layouts)
    if (!L.IsTemporary && L.Element->isIntegerTy())
      for (Value *Plane : L.Planes)
        Out.failIf(B.CreateICmpEQ(B.CreateFreeze(Out.value(Plane)), Errno));
  for (Instruction &I : S.Nest.prologue())
    if (isa<LoadInst>(I) && I.getType()->isIntegerTy())
      Out.failIf(B.CreateICmpEQ(footprint(cast<LoadInst>(I)).Base, Errno));
}

ArrayBinding GuardEmitter::bind(const Layout &L) {
  if (L.IsTemporary)
    return {};
  ArrayBinding Bound{baseOf(L, L.Planes.front()), {}, L.Alignment};
  if (L.Planes.size() == 2) {
    // Through volatile memory, the base loses its tie to just one buffer.
    Value *Other = baseOf(L, L.Planes.back()), *Cell = allocate(1);
    Bound.Dimensions.push_back(
        {B.CreatePtrDiff(B.getInt8Ty(), Other, Bound.Base)});
    B.CreateStore(Other, Cell, /*isVolatile=*/true);
    B.CreateStore(Bound.Base, Cell, /*isVolatile=*/true);
    Bound.Base = B.CreateLoad(B.getPtrTy(), Cell, /*isVolatile=*/true);
  } else if (L.hasPlanes()) {
    Bound.Base = allocate(L.Planes.size());
    for (auto [Index, Plane] : enumerate(L.Planes))
      B.CreateStore(baseOf(L, Plane),
                    B.CreateConstGEP1_64(B.getPtrTy(), Bound.Base, Index));
    Bound.Dimensions.push_back({B.getInt64(8), /*LoadsPointer=*/true});
  }
  for (const Layout::Dimension &D : L.Dimensions)
    Bound.Dimensions.push_back(
        {Out.polynomial(D.Stride), D.LoadsPointer, D.Growth});
  return Bound;
}

Bindings GuardEmitter::run() {
  Bindings Result;
  Result.Parameters = Out.modelParameters();
  Out.testExclusions(/*Stage=*/UINT_MAX);
  testRanges();
  Out.flush();

  SmallVector<SmallVector<Footprint, 1>> ByArray;
  bool HasRows = false;
  for (unsigned Array = 0; Array < S.Guards.Extents.size(); ++Array) {
    ByArray.push_back(footprints(Array));
    if (ByArray.back().empty())
      continue;
    HasRows |= Layouts[Array].hasRows();
    if (Array == S.Guards.MayOverlap)
      Result.RowsOverlap = cellsMayCoincide(ByArray.back().front());
    else if (Layouts[Array].IsWritten)
      Out.failIf(cellsMayCoincide(ByArray.back().front()));
  }
  if (HasRows)
    testOverlapsByRows(ByArray);
  else
    testOverlapsInline(ByArray);
  if (errnoValuesOf(*S.Nest.F) != NoErrno)
    testErrnoIsApart();

  for (const Layout &L : Layouts)
    Result.Arrays.push_back(bind(L));
  for (Value *Input : S.Tables.Inputs)
    Result.Inputs.push_back(Out.value(Input));
  append_range(Result.Payloads, S.Tables.Payloads);
  Out.flush();
  return Result;
}

Bindings LiftedNest::emitGuards(IRBuilderBase &B, ArrayRef<Value *> LiveIns,
                                BasicBlock *Bail) const {
  return GuardEmitter(*S, B, LiveIns, Bail).run();
}
