#include "NestRegion.h"
#include "Calls.h"
#include "LocalArrays.h"
#include "isochron/Lift/LiftedNest.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

using BlockSet = SmallSetVector<BasicBlock *, 16>;

constexpr unsigned MaxInstructions = 60000;
constexpr unsigned MaxBlocks = 2000;
constexpr unsigned MaxDeadEndLength = 4;

char LiftRefusal::ID;

Error lift::refuseAt(const Instruction &I, const Twine &Cause) {
  return make_error<LiftRefusal>(I.getDebugLoc(), Cause.str());
}

bool NestRegion::contains(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !Blocks.contains(const_cast<BasicBlock *>(I->getParent())))
    return false;
  return I->getParent() != Start || StartsAtHeader || I->isTerminator();
}

iterator_range<BasicBlock::iterator>
NestRegion::instructions(BasicBlock *BB) const {
  bool IsWhole = BB != Start || StartsAtHeader;
  return {IsWhole ? BB->begin() : BB->getTerminator()->getIterator(),
          BB->end()};
}

static bool isDeadEnd(const BasicBlock *BB, unsigned Fuel = MaxDeadEndLength) {
  const Instruction *Last = BB->getTerminator();
  if (isa<UnreachableInst>(Last))
    return true;
  if (Fuel == 0 || Last->getNumSuccessors() == 0)
    return false;
  if (const auto *Invoke = dyn_cast<InvokeInst>(Last))
    return isDeadEnd(Invoke->getNormalDest(), Fuel - 1);
  return all_of(successors(BB), [&](const BasicBlock *Next) {
    return isDeadEnd(Next, Fuel - 1);
  });
}

/// The blocks on the paths from the region's start to its loops.
static BlockSet collectBlocks(BasicBlock *Start, ArrayRef<Loop *> Loops,
                              const DominatorTree &DT) {
  BlockSet Blocks;
  Blocks.insert(Start);
  for (Loop *L : Loops)
    Blocks.insert_range(L->blocks());
  for (unsigned I = 1; I < Blocks.size() && I < MaxBlocks; ++I)
    for (BasicBlock *Before : predecessors(Blocks[I]))
      if (DT.isReachableFromEntry(Before))
        Blocks.insert(Before);
  return Blocks;
}

/// A nest followed by exit() leaves through a dead end too.
static BasicBlock *findUsualExit(const Loop &L) {
  for (BasicBlock *BB : {L.getLoopLatch(), L.getHeader()})
    if (BB)
      for (BasicBlock *Next : successors(BB))
        if (!L.contains(Next))
          return Next;
  return nullptr;
}

/// Grows \p Blocks until they have one way out, and returns it.
static BasicBlock *closeRegion(BlockSet &Blocks, const Loop &Last) {
  auto IsInside = [&](BasicBlock *BB) { return Blocks.contains(BB); };
  BasicBlock *Usual = findUsualExit(Last);
  while (true) {
    BlockSet Exits;
    for (BasicBlock *BB : Blocks)
      for (BasicBlock *Next : successors(BB))
        if (!IsInside(Next) && !isDeadEnd(Next))
          Exits.insert(Next);
    if (Exits.empty())
      return IsInside(Usual) ? nullptr : Usual;
    if (Exits.size() == 1)
      return Exits.front();
    const auto *Passage = find_if(Exits, [&](BasicBlock *BB) {
      return BB->getSingleSuccessor() && all_of(predecessors(BB), IsInside);
    });
    if (Passage == Exits.end())
      return nullptr;
    Blocks.insert(*Passage);
  }
}

static void addInPostOrder(BasicBlock *BB, BlockSet &Unseen,
                           SmallVectorImpl<BasicBlock *> &Order) {
  if (!Unseen.remove(BB))
    return;
  for (BasicBlock *Next : reverse(successors(BB)))
    addInPostOrder(Next, Unseen, Order);
  Order.push_back(BB);
}

static Error checkCall(const CallBase &Call) {
  if (isIgnorable(Call) || movesStack(Call) || classifyCall(Call))
    return Error::success();
  if (const auto *Bulk = dyn_cast<MemIntrinsic>(&Call))
    return Bulk->isVolatile() ? refuseAt(Call, "it accesses volatile memory")
                              : Error::success();
  if (Call.isInlineAsm())
    return refuseAt(Call, "it contains inline assembly");
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return refuseAt(Call, "it calls a function through a pointer");
  return refuseAt(Call, "it calls '" + demangle(Callee->getName()) +
                            "', whose effects are unknown; make the function "
                            "inlinable or move the call out of the loop");
}

static Error checkType(const Instruction &I, const Type *T) {
  if (T->isVectorTy())
    return refuseAt(I, "it already uses vector types");
  if (T->isIntegerTy() || T->isFloatTy() || T->isDoubleTy() || T->isVoidTy() ||
      T->isLabelTy() || T->isMetadataTy() ||
      (T->isPointerTy() && T->getPointerAddressSpace() == 0))
    return Error::success();
  return refuseAt(I, "it uses a value that is not an integer, a pointer, a "
                     "float or a double");
}

static Error checkInstruction(const Instruction &I) {
  if (I.isVolatile() || I.isAtomic())
    return refuseAt(I, "it accesses volatile or atomic memory");
  if (Error E = checkType(I, I.getType()))
    return E;
  for (const Value *Operand : I.operands())
    if (Error E = checkType(I, Operand->getType()))
      return E;
  if (const auto *Call = dyn_cast<CallBase>(&I))
    if (Error E = checkCall(*Call))
      return E;
  if (I.isTerminator() ? !isa<BranchInst, SwitchInst>(I)
                       : isa<VAArgInst>(I) || I.isEHPad())
    return refuseAt(I, Twine("it contains the instruction '") +
                           I.getOpcodeName() + "'");
  return Error::success();
}

static Error checkLoop(ArrayRef<Loop *> Loops, const Loop &L) {
  const Instruction &Place = *L.getHeader()->getTerminator();
  if (none_of(Loops, [&](const Loop *Top) { return Top->contains(&L); }))
    return refuseAt(Place, "another loop lies between its loops");
  return Error::success();
}

/// Whether \p I opens or closes a scope of the stack that reaches outside \p R.
/// One that lies inside does nothing, since the region allocates nothing.
static bool crossesScope(const NestRegion &R, const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (Call && Call->getIntrinsicID() == Intrinsic::stackrestore)
    return !R.contains(Call->getArgOperand(0));
  return Call && Call->getIntrinsicID() == Intrinsic::stacksave &&
         !all_of(Call->users(), [&](const User *U) {
           return R.contains(U) && isa<IntrinsicInst>(U);
         });
}

static Error checkContents(const NestRegion &R, ArrayRef<Loop *> Loops,
                           const LoopInfo &LI) {
  unsigned Size = 0;
  for (BasicBlock *BB : R.Blocks) {
    if (LI.isLoopHeader(BB) && (BB != R.Start || R.StartsAtHeader))
      if (Error E = checkLoop(Loops, *LI.getLoopFor(BB)))
        return E;
    if (BB->hasAddressTaken())
      return refuseAt(BB->front(), "the address of one of its labels is taken");
    for (const Instruction &I : R.instructions(BB)) {
      if (Error E = checkInstruction(I))
        return E;
      if (crossesScope(R, I))
        return refuseAt(I, "a block starts in it and ends outside it");
      if (++Size > MaxInstructions)
        return refuseAt(I, "it has more than " + Twine(MaxInstructions) +
                               " instructions");
    }
  }
  return Error::success();
}

Expected<NestRegion> lift::findRegion(ArrayRef<Loop *> Loops,
                                      const DominatorTree &DT,
                                      const LoopInfo &LI) {
  NestRegion R;
  R.Start = Loops.front()->getHeader();
  const Instruction &Place = *R.Start->getTerminator();
  for (Loop *L : Loops)
    R.Start = DT.findNearestCommonDominator(R.Start, L->getHeader());
  R.StartsAtHeader = R.Start == Loops.front()->getHeader();

  BlockSet Blocks = collectBlocks(R.Start, Loops, DT);
  if (Blocks.size() >= MaxBlocks)
    return refuseAt(Place, "it has too many branches");
  R.Exit = closeRegion(Blocks, *Loops.back());
  SmallVector<BasicBlock *> Order;
  addInPostOrder(R.Start, Blocks, Order);
  R.Blocks.insert_range(reverse(Order));
  if (Error E = checkContents(R, Loops, LI))
    return E;
  if (!R.Exit)
    return refuseAt(Place, "it can be left early, by a return or a goto");

  bool IsReentered = any_of(predecessors(R.Start), [&](BasicBlock *BB) {
    return R.Blocks.contains(BB) &&
           !(R.StartsAtHeader && Loops.front()->contains(BB));
  });
  bool IsSplittable = all_of(predecessors(R.Start), [](BasicBlock *BB) {
    return !isa<IndirectBrInst, CallBrInst>(BB->getTerminator());
  });
  if (IsReentered || !IsSplittable || !Blocks.empty())
    return refuseAt(Place, "a goto enters it");
  return R;
}
