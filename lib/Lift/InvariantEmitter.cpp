#include "InvariantEmitter.h"
#include "Calls.h"
#include "isochron/Lift/AffineEmitter.h"
#include "isochron/Lift/Branches.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace isochron;
using namespace isochron::lift;

void InvariantEmitter::failIf(Value *Wrong) {
  if (!match(Wrong, m_Zero()))
    Failed = Failed ? B.CreateOr(Failed, Wrong) : Wrong;
}

void InvariantEmitter::flush() {
  if (Failed)
    continueIf(B, B.CreateNot(std::exchange(Failed, nullptr)), Bail);
}

Value *InvariantEmitter::copy(Instruction &I) {
  SmallVector<Value *> Operands;
  for (Value *Operand : I.operands())
    Operands.push_back(value(Operand));
  Instruction *Copy = I.clone();
  for (auto [Index, Operand] : enumerate(Operands))
    Copy->setOperand(Index, Operand);
  Copy->setDebugLoc({});
  Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUBImplyingAttrsAndMetadata();
  return B.Insert(Copy);
}

Value *InvariantEmitter::copyIfExecuted(Instruction &I,
                                        const GuardPlan::Execution &When) {
  for (Value *Operand : I.operands())
    value(Operand);
  testExclusions(When.Stage);
  Value *Certain = asCondition(B, expression(When.Certain));
  if (!When.IsExact)
    failIf(B.CreateNot(Certain));
  flush();
  if (!When.IsExact || match(Certain, m_One()))
    return copy(I);
  return emitValueIf(B, Certain, [&] { return copy(I); });
}

Value *InvariantEmitter::value(Value *V) {
  if (auto *Callee = dyn_cast<Function>(V))
    return declareIn(*B.GetInsertBlock()->getModule(), *Callee).getCallee();
  if (isa<Constant>(V))
    return V;
  if (auto *LiveIn = dyn_cast<Argument>(V))
    return LiveIns[LiveIn->getArgNo()];
  if (Value *Known = Copies.lookup(V))
    return Known;
  auto &I = *cast<Instruction>(V);
  auto When = S.Guards.Executions.find(&I);
  Value *Copy = When == S.Guards.Executions.end()
                    ? copy(I)
                    : copyIfExecuted(I, When->second);
  return Copies[V] = Copy;
}

Value *InvariantEmitter::checked(Intrinsic::ID Id, Value *L, Value *R) {
  Value *Pair = B.CreateBinaryIntrinsic(Id, L, R);
  failIf(B.CreateExtractValue(Pair, 1));
  return B.CreateExtractValue(Pair, 0);
}

Value *InvariantEmitter::add(Value *L, Value *R) {
  if (match(L, m_Zero()) || match(R, m_Zero()))
    return match(L, m_Zero()) ? R : L;
  return checked(Intrinsic::sadd_with_overflow, L, R);
}

Value *InvariantEmitter::multiply(Value *L, Value *R) {
  if (match(L, m_One()) || match(R, m_One()))
    return match(L, m_One()) ? R : L;
  return checked(Intrinsic::smul_with_overflow, L, R);
}

Value *InvariantEmitter::polynomial(const Polynomial &P) {
  Value *Sum = B.getInt64(0);
  for (const auto &[M, Scale] : P.terms()) {
    Value *Term = B.getInt64(Scale);
    for (unsigned A : M) {
      if (!Atoms.contains(A)) {
        // The original need not use it, and then it may be undefined.
        Value *Narrow = B.CreateFreeze(value(S.Values.atom(A).Source));
        Atoms[A] = B.CreateIntCast(Narrow, B.getInt64Ty(),
                                   !Narrow->getType()->isIntegerTy(1));
      }
      Term = multiply(Term, Atoms[A]);
    }
    Sum = add(Sum, Term);
  }
  return Sum;
}

Value *InvariantEmitter::parameter(unsigned Index) {
  if (Value *Known = Parameters.lookup(Index))
    return Known;
  Value *Size = polynomial({S.Isl.parameters()[Index].Product, 1});
  int64_t Largest = (int64_t(1) << ParameterBits) - 1;
  if (!isa<SExtInst, ZExtInst>(Size) ||
      cast<CastInst>(Size)->getSrcTy()->getIntegerBitWidth() > ParameterBits)
    failIf(B.CreateICmpUGT(B.CreateAdd(Size, B.getInt64(Largest)),
                           B.getInt64(2 * Largest)));
  return Parameters[Index] = Size;
}

Value *InvariantEmitter::expression(const isl::ast_expr &E) {
  return emitAffine(B, E, [&](StringRef Name) {
    ArrayRef<Spaces::Parameter> All = S.Isl.parameters();
    return parameter(
        find_if(All, [&](const auto &P) { return P.Name == Name; }) -
        All.begin());
  });
}

SmallVector<Value *> InvariantEmitter::modelParameters() {
  return map_to_vector(S.Parameters,
                       [&](unsigned Index) { return parameter(Index); });
}

void InvariantEmitter::testExclusions(unsigned Stage) {
  for (const GuardPlan::Exclusion &E : S.Guards.Exclusions)
    if (E.Stage < Stage && !Tested.contains(&E)) {
      Value *Applies = asCondition(B, expression(E.Applies));
      if (Tested.insert(&E).second)
        failIf(Applies);
    }
}

SmallVector<Value *> LiftedNest::emitParameters(IRBuilderBase &B,
                                                ArrayRef<Value *> LiveIns,
                                                BasicBlock *Bail) const {
  InvariantEmitter Invariants(*S, B, LiveIns, Bail);
  SmallVector<Value *> Parameters = Invariants.modelParameters();
  Invariants.flush();
  return Parameters;
}
