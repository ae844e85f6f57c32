#include "RoundedCutter.h"
#include "isochron/Lift/Branches.h"

using namespace llvm;

namespace isochron {

RoundedCutter::RoundedCutter(IRBuilderBase &B, const RoundedTest &Test,
                             Coefficients Integer, EntryValues &Entry,
                             BasicBlock *Bail)
    : B(B), Test(Test), Integer(std::move(Integer)), Bail(Bail) {
  for (Instruction *Step : Test.Steps)
    for (Value *Operand : Step->operands())
      if (!isa<Constant>(Operand) && Entry.isInvariant(Operand))
        Invariants[Operand] = B.CreateFreeze(Entry.emit(B, Operand, Bail));
}

Value *RoundedCutter::emit(Instruction *Wanted, Value *Iteration) {
  DenseMap<Value *, Value *> Copies = Invariants;
  CastInst *Conversion = Test.Conversion;
  Value *Index =
      B.CreateTrunc(emitValue(B, Integer, Iteration), Conversion->getSrcTy());
  // Folding constants could round a multiply-add otherwise than the loop does.
  Copies[Conversion] = B.CreateArithmeticFence(
      B.CreateSIToFP(Index, Conversion->getType()), Conversion->getType());
  for (Instruction *Step : Test.Steps) {
    if (Copies.contains(Wanted))
      break;
    Instruction *Copy = B.Insert(Step->clone());
    for (Use &U : Copy->operands())
      U = Copies.lookup_or(U, U.get());
    if (isLibraryRoot(*Copy))
      makeRootPure(*Copy);
    Copies[Step] = Copy;
  }
  return Copies[Wanted];
}

SmallVector<Value *> RoundedCutter::emitCuts(Value *End) {
  Value *Zero = B.getInt64(0), *Last = B.CreateSub(End, B.getInt64(1));
  auto IsBelow = [&](Value *Iteration) {
    Value *Pivot = emit(Test.Pivot, Iteration);
    return B.CreateFCmpOLT(Pivot, ConstantFP::getZero(Pivot->getType()));
  };
  Value *Turn = emitFirstChange(B, IsBelow, Zero, Last);
  Value *BeforeTurn =
      B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Turn, B.getInt64(1));
  // Each step is monotone between these, and passes on what is not finite.
  for (Value *Iteration : {Zero, BeforeTurn, Turn, Last})
    continueIf(B, B.createIsFPClass(emit(Test.Tested, Iteration), fcFinite),
               Bail);
  auto Holds = [&](Value *Iteration) { return emitTruth(Iteration); };
  return {Turn, emitFirstChange(B, Holds, Zero, BeforeTurn),
          emitFirstChange(B, Holds, Turn, Last)};
}

} // namespace isochron
