#include "SignChanges.h"

using namespace llvm;

namespace isochron {

namespace {

/// If the sign does not change, Position is somewhere in the range searched.
struct Change {
  Value *Position, *Exists;
};

/// The sign is the first one at Low and the other at High.
struct Bracket {
  Value *Low, *High;
};

class RootFinder {
public:
  RootFinder(IRBuilderBase &B, Value *End) : B(B), End(End) {}
  /// In increasing order.
  SmallVector<Change> find(const Coefficients &P);

private:
  Change solveLine(Value *Constant, Value *Slope);
  Coefficients differences(const Coefficients &P);
  SmallVector<Value *, 2> estimateRoots(const Coefficients &P);

  IRBuilderBase &B;
  Value *End;
};

} // namespace

Value *emitValue(IRBuilderBase &B, const Coefficients &P, Value *At) {
  Value *Sum = P.back();
  for (Value *Coefficient : drop_begin(reverse(P)))
    Sum = B.CreateAdd(B.CreateMul(Sum, At), Coefficient);
  return Sum;
}

/// A falling line P changes where the rising one, -P - 1, does.
Change RootFinder::solveLine(Value *Constant, Value *Slope) {
  Value *Falls = B.CreateIsNeg(Slope), *IsFlat = B.CreateIsNull(Slope);
  Value *Rise = B.CreateSelect(Falls, B.CreateNeg(Slope), Slope);
  Value *Depth = B.CreateSelect(Falls, Constant, B.CreateNot(Constant));
  Value *Steps =
      B.CreateUDiv(Depth, B.CreateSelect(IsFlat, B.getInt64(1), Rise));
  Value *Exists = B.CreateAnd({B.CreateNot(IsFlat), B.CreateIsNotNeg(Depth),
                               B.CreateICmpULT(Steps, End)});
  return {B.CreateSelect(Exists, B.CreateAdd(Steps, B.getInt64(1)), End),
          Exists};
}

/// P(t + 1) - P(t).
Coefficients RootFinder::differences(const Coefficients &P) {
  Coefficients Shifted = P;
  for (unsigned Done = 0; Done + 1 < P.size(); ++Done)
    for (unsigned Power = P.size() - 1; Power-- != Done;)
      Shifted[Power] = B.CreateAdd(Shifted[Power], Shifted[Power + 1]);
  Shifted.pop_back();
  for (auto [New, Old] : zip_first(Shifted, P))
    New = B.CreateSub(New, Old);
  return Shifted;
}

/// The integer below each root of the quadratic \p P + 1/2, which has no root
/// at an integer. No operation overflows, divides by zero or is invalid.
SmallVector<Value *, 2> RootFinder::estimateRoots(const Coefficients &P) {
  auto Real = [&](Value *V) { return B.CreateSIToFP(V, B.getDoubleTy()); };
  auto Number = [&](double V) { return ConstantFP::get(B.getDoubleTy(), V); };
  auto AtLeastZero = [&](Value *V) {
    return B.CreateSelect(B.CreateFCmpOGT(V, Number(0)), V, Number(0));
  };
  Value *Lead = B.CreateSelect(B.CreateIsNull(P[2]), B.getInt64(1), P[2]);
  Value *Scale = B.CreateFDiv(Number(1), Real(Lead));
  Value *Vertex = B.CreateFMul(Real(P[1]), B.CreateFMul(Scale, Number(-0.5)));
  Value *Product = B.CreateFMul(B.CreateFAdd(Real(P[0]), Number(0.5)), Scale);
  Value *Reach = B.CreateUnaryIntrinsic(
      Intrinsic::sqrt,
      AtLeastZero(B.CreateFSub(B.CreateFMul(Vertex, Vertex), Product)));
  Value *Second = B.CreateFAdd(Vertex, Reach);
  // Past the vertex, the first monotone piece has the second root.
  Value *First = B.CreateSelect(B.CreateFCmpOGT(Vertex, Number(0.5)),
                                B.CreateFSub(Vertex, Reach), Second);
  return {B.CreateFPToSI(First, B.getInt64Ty()),
          B.CreateFPToSI(Second, B.getInt64Ty())};
}

static Bracket narrow(IRBuilderBase &B, Predicate Holds, Value *AtFirst,
                      Bracket Range, Value *Probe) {
  Value *IsBefore = B.CreateICmpEQ(Holds(Probe), AtFirst);
  return {B.CreateSelect(IsBefore, Probe, Range.Low),
          B.CreateSelect(IsBefore, Range.High, Probe)};
}

static Value *bisect(IRBuilderBase &B, Predicate Holds, Value *AtFirst,
                     Bracket Range) {
  BasicBlock *Before = B.GetInsertBlock();
  auto NewBlock = [&](StringRef Name) {
    return BasicBlock::Create(B.getContext(), Name, Before->getParent());
  };
  BasicBlock *Test = NewBlock("bisect"), *Step = NewBlock("halve"),
             *After = NewBlock("root");
  B.CreateBr(Test);
  B.SetInsertPoint(Test);
  PHINode *Low = B.CreatePHI(B.getInt64Ty(), 2);
  PHINode *High = B.CreatePHI(B.getInt64Ty(), 2);
  Value *Width = B.CreateSub(High, Low);
  B.CreateCondBr(B.CreateICmpSGT(Width, B.getInt64(1)), Step, After);
  B.SetInsertPoint(Step);
  Bracket Half = narrow(B, Holds, AtFirst, {Low, High},
                        B.CreateAdd(Low, B.CreateLShr(Width, 1)));
  B.CreateBr(Test);
  for (auto [From, Ends] : {std::pair(Before, Range), std::pair(Step, Half)}) {
    Low->addIncoming(Ends.Low, From);
    High->addIncoming(Ends.High, From);
  }
  B.SetInsertPoint(After);
  return High;
}

SmallVector<Change> RootFinder::find(const Coefficients &P) {
  if (P.size() < 2)
    return {};
  if (P.size() == 2)
    return {solveLine(P[0], P[1])};
  SmallVector<Change> Changes = find(differences(P));
  Changes.push_back({End});
  SmallVector<Value *, 2> Guesses;
  if (P.size() == 3)
    Guesses = estimateRoots(P);
  auto IsNegative = [&](Value *At) {
    return B.CreateIsNeg(emitValue(B, P, At));
  };
  Value *Low = B.getInt64(0), *StartsNegative = B.CreateIsNeg(P[0]);
  for (auto [Piece, Found] : enumerate(Changes)) {
    Value *High = Found.Position, *EndsNegative = IsNegative(High);
    Found.Exists = B.CreateXor(StartsNegative, EndsNegative);
    Bracket Range = {Low, B.CreateSelect(Found.Exists, High, Low)};
    for (unsigned Past = 0; Past < Guesses.size(); ++Past) {
      Value *Probe = B.CreateAdd(Guesses[Piece], B.getInt64(Past));
      Probe = B.CreateBinaryIntrinsic(Intrinsic::smax, Probe, Range.Low);
      Probe = B.CreateBinaryIntrinsic(Intrinsic::smin, Probe, Range.High);
      Range = narrow(B, IsNegative, StartsNegative, Range, Probe);
    }
    Found.Position = bisect(B, IsNegative, StartsNegative, Range);
    Low = High;
    StartsNegative = EndsNegative;
  }
  return Changes;
}

Value *emitFirstChange(IRBuilderBase &B, Predicate Holds, Value *Low,
                       Value *High) {
  Value *AtFirst = Holds(Low);
  Value *Changes = B.CreateXor(AtFirst, Holds(High));
  return bisect(B, Holds, AtFirst, {Low, B.CreateSelect(Changes, High, Low)});
}

SmallVector<Value *> emitSignChanges(IRBuilderBase &B, const Coefficients &P,
                                     Value *End) {
  SmallVector<Value *> Positions;
  for (Change C : RootFinder(B, End).find(P))
    Positions.push_back(B.CreateSelect(C.Exists, C.Position, End));
  return Positions;
}

} // namespace isochron
