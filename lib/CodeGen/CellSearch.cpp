#include "CellSearch.h"
#include "isochron/Lift/Branches.h"
#include <cmath>

using namespace llvm;

namespace isochron {

/// An exit test is solved up to where its highest power has this many bits. The
/// original loop does the rest.
constexpr unsigned ExitSearchBits = 40;
/// More than a sum of doubles can lose to rounding, as a ratio.
constexpr double RoundingSlack = 1e-9;
constexpr unsigned BitsPerAction = 4;

Value *CellSearch::symbol(unsigned Variable) {
  if (Value *Known = Symbols.lookup(Variable))
    return Known;
  Value *V = Cells.Entry.emit(B, Cells.Reader.symbol(Variable).Source, Bail);
  return Symbols[Variable] = B.CreateSExt(B.CreateFreeze(V), B.getInt64Ty());
}

/// Right modulo 2^64.
Coefficients CellSearch::emitCoefficients(const ExactPolynomial &P) {
  Coefficients Result;
  for (const ExactPolynomial &Factor : coefficientsIn(P, LoopReader::Counter)) {
    Value *Sum = B.getInt64(0);
    for (const auto &[M, Scale] : Factor.terms()) {
      Value *Term = B.getInt64(int64_t(Scale));
      for (unsigned Variable : M)
        Term = B.CreateMul(symbol(Variable), Term);
      Sum = B.CreateAdd(Term, Sum);
    }
    Result.push_back(Sum);
  }
  return Result;
}

Value *CellSearch::emitTruth(const SignFormula &F, Value *Iteration) {
  if (F.isLeaf())
    return B.CreateIsNotNeg(
        emitValue(B, emitCoefficients(F.Tested), Iteration));
  Value *Truth = B.getInt1(F.Kind == SignFormula::And);
  for (const SignFormula &Part : F.Parts)
    Truth = B.CreateBinOp(F.Kind == SignFormula::And ? Instruction::And
                                                     : Instruction::Or,
                          emitTruth(Part, Iteration), Truth);
  return Truth;
}

CellSearch::Magnitude CellSearch::measure(unsigned Variable, Value *Beyond) {
  if (auto Inner = Cells.Extents.find(Variable); Inner != Cells.Extents.end()) {
    Magnitude Extent = measure(Inner->second, Beyond);
    return {Extent.Worst + 1,
            B.CreateFAdd(Extent.Actual, ConstantFP::get(B.getDoubleTy(), 1))};
  }
  Value *Source = Cells.Reader.symbol(Variable).Source;
  unsigned Bits =
      Source ? Source->getType()->getIntegerBitWidth() : ExitSearchBits + 1;
  Value *Real =
      B.CreateSIToFP(Source ? symbol(Variable) : Beyond, B.getDoubleTy());
  return {std::ldexp(1, int(Bits)),
          B.CreateUnaryIntrinsic(Intrinsic::fabs, Real)};
}

/// The sum of the terms' magnitudes, for iterations up to \p Beyond.
CellSearch::Magnitude CellSearch::measure(const ExactPolynomial &P,
                                          Value *Beyond) {
  Magnitude Sum = {0, nullptr};
  for (const auto &[M, Scale] : P.terms()) {
    double Worst = std::abs(double(int64_t(Scale)));
    Value *Term = ConstantFP::get(B.getDoubleTy(), Worst);
    for (unsigned Variable : M) {
      Magnitude Factor = measure(Variable, Beyond);
      Worst *= Factor.Worst;
      Term = B.CreateFMul(Term, Factor.Actual);
    }
    Sum = {Sum.Worst + Worst,
           Sum.Actual ? B.CreateFAdd(Sum.Actual, Term) : Term};
  }
  return P.isZero() ? Magnitude{0, ConstantFP::getZero(B.getDoubleTy())} : Sum;
}

void CellSearch::require(const Need &N, Value *Last) {
  unsigned Degree = Cells.Reader.degreeOf(N.Value);
  Magnitude Size = measure(N.Value, B.CreateAdd(Last, B.getInt64(Degree + 1)));
  double Limit = std::ldexp(1 - RoundingSlack, std::min(int(N.Bits) - 1, 62));
  if (Size.Worst >= Limit)
    continueIf(
        B,
        B.CreateFCmpOLT(Size.Actual, ConstantFP::get(B.getDoubleTy(), Limit)),
        Bail);
  if (N.IsNonNegative)
    for (Value *Iteration : {cast<Value>(B.getInt64(0)), Last})
      continueIf(B, emitTruth(SignFormula::nonNegative(N.Value), Iteration),
                 Bail);
}

void CellSearch::findEnd(unsigned MinIterations) {
  // Either answer is safe here, so a short loop need not wait for the guards.
  Value *IsLong = emitTruth(Cells.Stays, B.getInt64(MinIterations - 1));
  if (Cells.FirstShortVersion)
    IsLong = B.CreateOr(
        IsLong, emitTruth(SignFormula::nonNegative(Cells.Cutters.back()),
                          B.getInt64(0)));
  continueIf(B, IsLong, Bail);
  continueIf(B, emitTruth(Cells.Stays, B.getInt64(0)), Bail);
  End = B.getInt64(int64_t(1) << ExitSearchBits);
  Cells.Stays.forEachLeaf([&](SignFormula &Leaf) {
    unsigned Degree = std::max(Cells.Reader.degreeOf(Leaf.Tested), 1U);
    Value *Limit = B.getInt64(int64_t(1) << (ExitSearchBits / Degree));
    require({Leaf.Tested}, Limit);
    for (Value *Cut : emitSignChanges(B, emitCoefficients(Leaf.Tested), Limit))
      End = B.CreateBinaryIntrinsic(Intrinsic::umin, Cut, End);
  });
}

/// Makes sure that no store hits what was loaded for the search.
void CellSearch::acquitSuspects() {
  if (Cells.Entry.Exposed.empty())
    return;
  auto Address = [&](Value *V) { return B.CreatePtrToInt(V, B.getInt64Ty()); };
  auto SizeOf = [&](Instruction *I) {
    return B.CreateTypeSize(B.getInt64Ty(), I->getDataLayout().getTypeStoreSize(
                                                getLoadStoreType(I)));
  };
  Value *Last = B.CreateSub(End, B.getInt64(1));
  // Each span is a first address and a length, modulo 2^64.
  SmallVector<std::pair<Value *, Value *>> Spans;
  for (auto [Store, Target] : zip(Cells.Entry.Suspects, Cells.SuspectPlaces)) {
    for (const Need &N : Target.Offset.Given)
      require(N, Last);
    require({Target.Offset.Value}, Last);
    Coefficients Offset = emitCoefficients(Target.Offset.Value);
    Value *Base = B.CreateFreeze(Cells.Entry.emit(B, Target.Base, Bail));
    Value *Final = emitValue(B, Offset, Last);
    Value *Low = B.CreateBinaryIntrinsic(Intrinsic::smin, Offset[0], Final);
    Value *High = B.CreateBinaryIntrinsic(Intrinsic::smax, Offset[0], Final);
    Spans.emplace_back(B.CreateAdd(Address(Base), Low),
                       B.CreateAdd(B.CreateSub(High, Low), SizeOf(Store)));
  }
  for (LoadInst *Load : Cells.Entry.Exposed)
    for (auto [Start, Length] : Spans) {
      Value *Gap = B.CreateSub(Address(Load->getPointerOperand()), Start);
      continueIf(B,
                 B.CreateAnd(B.CreateICmpUGE(Gap, Length),
                             B.CreateICmpUGE(B.CreateNeg(Gap), SizeOf(Load))),
                 Bail);
    }
}

CellSearch::CellSearch(IRBuilderBase &B, LoopCells &Cells, BasicBlock *Bail,
                       unsigned MinIterations)
    : B(B), Cells(Cells), Bail(Bail) {
  findEnd(MinIterations);
  Value *Last = B.CreateSub(End, B.getInt64(1));
  for (const Need &N : Cells.Given)
    require(N, Last);
  for (const ExactPolynomial &Cutter : Cells.Cutters) {
    require({Cutter}, Last);
    Cutters.push_back(emitCoefficients(Cutter));
  }
  for (const auto &[Test, Integer] : Cells.Rounded)
    Rounded.emplace_back(B, Test, emitCoefficients(Integer), Cells.Entry, Bail);
  acquitSuspects();
  for (RoundedCutter &Cutter : Rounded)
    append_range(Cuts, Cutter.emitCuts(End));
  for (const Coefficients &Cutter : Cutters)
    append_range(Cuts, emitSignChanges(B, Cutter, End));
}

Value *CellSearch::emitNextCut(Value *Iteration) {
  Value *Next = End;
  for (Value *Cut : Cuts)
    Next = B.CreateBinaryIntrinsic(
        Intrinsic::umin, Next,
        B.CreateSelect(B.CreateICmpUGT(Cut, Iteration), Cut, End));
  return Next;
}

/// The table of actions is one wide integer.
Value *CellSearch::emitAction(Value *Iteration) {
  APInt Table(std::max<unsigned>(BitsPerAction * Cells.Actions.size(), 64), 0);
  for (auto [Signs, Action] : enumerate(Cells.Actions))
    Table.insertBits(Action, BitsPerAction * Signs, BitsPerAction);
  SmallVector<Value *> Bits;
  for (RoundedCutter &Cutter : Rounded)
    Bits.push_back(Cutter.emitTruth(Iteration));
  for (const Coefficients &Cutter : Cutters)
    Bits.push_back(B.CreateIsNotNeg(emitValue(B, Cutter, Iteration)));
  Value *Shift = B.getInt64(0);
  for (auto [Position, Bit] : enumerate(Bits))
    Shift =
        B.CreateOr(B.CreateSelect(Bit, B.getInt64(BitsPerAction << Position),
                                  B.getInt64(0)),
                   Shift);
  Value *Entries = B.getInt(Table);
  Value *Entry = B.CreateLShr(Entries, B.CreateZExt(Shift, Entries->getType()));
  return B.CreateZExt(B.CreateTrunc(Entry, B.getIntNTy(BitsPerAction)),
                      B.getInt8Ty());
}

} // namespace isochron
