#include "DataFlow.h"
#include "Calls.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

const Polynomial *DataFlow::asIndex(const Value *V) const {
  auto Known = Indices.find(V);
  return Known == Indices.end() ? nullptr : &Known->second;
}

ArrayRef<Instruction *> DataFlow::users(const Value *V) const {
  auto Known = Users.find(V);
  return Known == Users.end() ? ArrayRef<Instruction *>() : Known->second;
}

/// Rewrites \p Phi as start + step * counter, so that no iteration waits for
/// the one before.
Value *DataFlow::expandInduction(PHINode &Phi, const Evaluator::Step &S) {
  const Loop *L = Nest.loopOf(&Phi);
  IRBuilder<> B(Phi.getParent(), Phi.getParent()->getFirstNonPHIIt());
  Type *T = Phi.getType()->isPointerTy() ? B.getInt64Ty() : Phi.getType();
  Value *Counter = B.CreateFreeze(PoisonValue::get(T));
  Indices[Counter] = Values.counter(L);

  IRBuilder<> Early(Nest.prologue().getTerminator());
  Value *Step = ConstantInt::getSigned(T, S.Constant);
  for (auto [Term, Scale] : S.Terms)
    Step = Early.CreateAdd(
        Step, Early.CreateMul(Term, ConstantInt::getSigned(T, Scale)));
  Value *Start = Phi.getIncomingValueForBlock(L->getLoopPreheader());
  Value *Distance = B.CreateMul(Counter, Step);
  return Phi.getType()->isPointerTy() ? B.CreatePtrAdd(Start, Distance)
                                      : B.CreateAdd(Start, Distance);
}

/// Returns what to use for \p V, and notes that it is needed.
Value *DataFlow::resolve(Value *V) {
  if (Nest.isInvariant(V) || Indices.contains(V))
    return V;
  auto *Phi = dyn_cast<PHINode>(V);
  unsigned Bits =
      V->getType()->isIntegerTy() ? V->getType()->getIntegerBitWidth() : 0;
  if (Bits > 1 && Bits <= 64) {
    // Other invariants would become parameters, whose size is limited.
    Form F = Values.form(V);
    if (Values.isAffine(F.Value) && (Phi || F.Needs.empty()) &&
        !Values.anyAtom(
            F.Value, [](const Atom &A) { return A.Kind != Atom::Iterator; })) {
      Isl.require(F.Needs, cast<Instruction>(V)->getParent());
      Indices[V] = F.Value;
      return V;
    }
  }
  if (std::optional<Evaluator::Step> S = Phi && Bits != 1 && Bits <= 64
                                             ? Values.findStep(*Phi)
                                             : std::nullopt) {
    if (!Expansions.contains(V))
      Expansions[V] = expandInduction(*Phi, *S);
    V = Expansions[V];
  }
  Needed.insert(cast<Instruction>(V));
  return V;
}

Error DataFlow::visit(Instruction &I) {
  SmallVector<Value *, 3> Inputs;
  if (isa<LoadInst, StoreInst>(I)) {
    if (Error E = Memory.add(I))
      return E;
    if (auto *Store = dyn_cast<StoreInst>(&I))
      Inputs.push_back(Store->getValueOperand());
    if (Value *Offset = Memory.reference(&I).Offset)
      Inputs.push_back(Offset);
  } else if (auto *Call = dyn_cast<CallInst>(&I)) {
    append_range(Inputs, Call->args());
  } else {
    append_range(Inputs, I.operands());
  }
  if (isa<PHINode>(I) && Nest.layout().getTypeSizeInBits(I.getType()) > 64)
    return refuseAt(I, "a variable is wider than 64 bits");
  if (Value *Predicate = Nest.predicateOf(&I))
    Inputs.push_back(Predicate);
  for (Value *&Input : Inputs) {
    Input = resolve(Input);
    if (!is_contained(Users[Input], &I) && !Nest.isInvariant(Input))
      Users[Input].push_back(&I);
  }
  Operands[&I] = std::move(Inputs);
  return Error::success();
}

Error DataFlow::build() {
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB)
      if (isa<StoreInst>(I))
        Needed.insert(&I);
  for (unsigned I = 0; I < Needed.size(); ++I)
    if (Error E = visit(*Needed[I]))
      return E;
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB)
      if (errnoValuesOf(I) != NoErrno && !isComputed(&I))
        return refuseAt(I, "it calls a function only for its effect on errno");
  return Error::success();
}

Instruction *DataFlow::insertCopy(PHINode &Phi, unsigned Index) {
  Value *Source = Operands[&Phi][Index];
  auto *Copy = new BitCastInst(
      Source, Source->getType(), "",
      Phi.getIncomingBlock(Index)->getTerminator()->getIterator());
  Copy->setDebugLoc(
      Phi.getIncomingBlock(Index)->getTerminator()->getDebugLoc());
  Copies.insert(Copy);
  Operands[&Phi][Index] = Copy;
  Operands[Copy] = {Source};
  Users[Copy] = {&Phi};
  if (!is_contained(Operands[&Phi], Source))
    erase(Users[Source], &Phi);
  Users[Source].push_back(Copy);
  return Copy;
}

bool DataFlow::anyBetween(const Instruction *From, const Instruction *To,
                          ArrayRef<Instruction *> Candidates,
                          function_ref<bool(Instruction *)> Visit) {
  const BasicBlock *First = From->getParent(), *Last = To->getParent();
  auto [Entry, IsNew] = Between.try_emplace({First, Last});
  SmallPtrSetImpl<const BasicBlock *> &Whole = Entry->second;
  if (IsNew && First != Last) {
    SmallVector<const BasicBlock *> Pending(predecessors(Last));
    while (!Pending.empty()) {
      const BasicBlock *BB = Pending.pop_back_val();
      if (BB != First && Whole.insert(BB).second)
        append_range(Pending, predecessors(BB));
    }
  }
  return any_of(Candidates, [&](Instruction *I) {
    const BasicBlock *BB = I->getParent();
    bool IsBetween =
        Whole.contains(BB) ||
        ((BB == First || BB == Last) && (BB != First || From->comesBefore(I)) &&
         (BB != Last || I->comesBefore(To)));
    return IsBetween && Visit(I);
  });
}
