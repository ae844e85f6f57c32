#include "Evaluator.h"
#include "Evolution.h"
#include "LocalArrays.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

constexpr unsigned MaxSplitsPerAccess = 4;

static Error simplifyLoops(Scratch &Nest) {
  for (Loop *L : Nest.Loops.getTopLevelLoopsVector())
    simplifyLoop(L, &Nest.Dominators, &Nest.Loops, nullptr, nullptr, nullptr,
                 /*PreserveLCSSA=*/false);
  Nest.updateAnalyses();
  DenseSet<const BasicBlock *> Seen;
  for (BasicBlock *BB : Nest.Order) {
    Seen.insert(BB);
    const Instruction &Place = *BB->getTerminator();
    if (any_of(successors(BB), [&](const BasicBlock *Next) {
          return Seen.contains(Next) && !Nest.Dominators.dominates(Next, BB);
        }))
      return refuseAt(Place, "a goto enters a loop");
    const Loop *L = Nest.Loops.getLoopFor(BB);
    if (L && (!L->isLoopSimplifyForm() || L->hasNoExitBlocks()))
      return refuseAt(Place, "a loop in it never ends");
    if (L && L->getLoopDepth() > MaxLoopDepth)
      return refuseAt(Place,
                      "it is more than " + Twine(MaxLoopDepth) + " loops deep");
  }
  return Error::success();
}

/// Removes the phis that choose between equal values, and joins the blocks
/// that always follow each other.
static void tidy(Scratch &Nest) {
  for (BasicBlock *BB : Nest.Order)
    for (PHINode &Phi : make_early_inc_range(BB->phis())) {
      Value *Only = Phi.hasConstantValue();
      if (Only && Nest.Dominators.dominates(Only, &Phi)) {
        Phi.replaceAllUsesWith(Only);
        Phi.eraseFromParent();
      }
    }
  for (BasicBlock *BB : drop_begin(Nest.Order))
    MergeBlockIntoPredecessor(BB);
  Nest.updateAnalyses();
}

static void closeLoops(Scratch &Nest) {
  for (Loop *L : Nest.Loops)
    formLCSSARecursively(*L, Nest.Dominators, &Nest.Loops, nullptr);
}

/// Computes in closed form what the counters of a loop hold after it.
static void replaceExitValues(Scratch &Nest) {
  Evolution Own(Nest);
  ScalarEvolution &Scalars = Own.Scalars;
  SCEVExpander Expander(Scalars, "");
  Expander.disableCanonicalMode();
  SmallVector<std::pair<PHINode *, const SCEV *>> Found;
  for (BasicBlock *BB : Nest.Order)
    for (PHINode &Phi : BB->phis()) {
      auto *Inner = dyn_cast<Instruction>(Phi.getIncomingValue(0));
      if (Phi.getNumIncomingValues() != 1 || !Inner ||
          !Scalars.isSCEVable(Phi.getType()))
        continue;
      const Loop *Left = Nest.Loops.getLoopFor(Phi.getIncomingBlock(0));
      const SCEV *Last = Scalars.getSCEVAtScope(Inner, Nest.loopOf(&Phi));
      if (Left && Left->getParentLoop() == Nest.loopOf(&Phi) &&
          Scalars.isLoopInvariant(Last, Left) &&
          Expander.isSafeToExpandAt(Last, &*BB->getFirstNonPHIIt()))
        Found.emplace_back(&Phi, Last);
    }
  for (auto [Phi, Last] : Found) {
    Value *Closed = Expander.expandCodeFor(
        Last, Phi->getType(), Phi->getParent()->getFirstNonPHIIt());
    if (Closed != Phi)
      Phi->replaceAllUsesWith(Closed);
  }
}

/// The select from which \p Pointer is derived, and the steps from it.
static SelectInst *findChoice(Value *Pointer,
                              SmallVectorImpl<Instruction *> &Steps) {
  while (auto *Index = dyn_cast<GetElementPtrInst>(Pointer)) {
    Steps.push_back(Index);
    Pointer = Index->getPointerOperand();
  }
  return dyn_cast<SelectInst>(Pointer);
}

static Instruction *copyAccess(Scratch &Nest, Instruction &Access,
                               ArrayRef<Instruction *> Steps, Value *Pointer,
                               Value *Predicate) {
  IRBuilder<> B(&Access);
  for (Instruction *Step : reverse(Steps)) {
    Instruction *Copy = B.Insert(Step->clone());
    Copy->setOperand(0, Pointer);
    Pointer = Copy;
  }
  if (Value *Outer = Nest.predicateOf(&Access))
    Predicate = B.CreateLogicalAnd(Outer, Predicate);
  Instruction *Copy = B.Insert(Access.clone());
  Copy->setOperand(isa<StoreInst>(Access) ? 1 : 0, Pointer);
  Nest.Predicates[Copy] = Predicate;
  return Copy;
}

/// Turns *(c ? p : q) back into c ? *p : *q where the address is not affine.
static bool splitChosenAccesses(Scratch &Nest) {
  SmallVector<Instruction *> Chosen;
  Evaluator Values(Nest);
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB) {
      SmallVector<Instruction *> Steps;
      if (isa<StoreInst>(I) ? is_contained(Nest.Moves, &I)
                            : !isa<LoadInst>(I) || I.use_empty())
        continue;
      SelectInst *Choice = findChoice(getLoadStorePointerOperand(&I), Steps);
      if (Choice && !Nest.isInvariant(Choice) &&
          Values.address(Choice).Roots.front() == Choice)
        Chosen.push_back(&I);
    }
  for (Instruction *Access : Chosen) {
    SmallVector<Instruction *> Steps;
    SelectInst *Choice = findChoice(getLoadStorePointerOperand(Access), Steps);
    Value *Which = Choice->getCondition();
    IRBuilder<> B(Access);
    Value *Then =
        copyAccess(Nest, *Access, Steps, Choice->getTrueValue(), Which);
    Value *Else = copyAccess(Nest, *Access, Steps, Choice->getFalseValue(),
                             B.CreateNot(Which));
    if (isa<LoadInst>(Access))
      Access->replaceAllUsesWith(B.CreateSelect(Which, Then, Else));
    Nest.Predicates.erase(Access);
    Nest.Sources.erase(Access);
    Access->eraseFromParent();
  }
  return !Chosen.empty();
}

/// Names the minima and maxima that if-conversion has spelt as selects.
static void recogniseExtrema(Scratch &Nest) {
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB) {
      Value *A = nullptr, *B = nullptr;
      if (!isa<SelectInst>(I) || !I.getType()->isIntegerTy())
        continue;
      SelectPatternFlavor Flavor = matchSelectPattern(&I, A, B).Flavor;
      if (SelectPatternResult::isMinOrMax(Flavor))
        I.replaceAllUsesWith(IRBuilder<>(&I).CreateBinaryIntrinsic(
            getMinMaxIntrinsic(Flavor), A, B));
    }
}

Error lift::normalise(Scratch &Nest, bool KeepConditionals) {
  tidy(Nest);
  if (Error E = nameLocalArrays(Nest))
    return E;
  if (readsConstantTable(Nest)) {
    if (Error E = simplifyLoops(Nest))
      return E;
    closeLoops(Nest);
    unrollOverConstantTables(Nest);
    tidy(Nest);
  }
  hoistInvariants(Nest);
  keepUnitStrideVersions(Nest);
  tidy(Nest);
  expandBulkOperations(Nest);
  if (Error E = simplifyLoops(Nest))
    return E;
  forwardSwappedFields(Nest);
  closeLoops(Nest);
  replaceExitValues(Nest);
  closeLoops(Nest);
  hoistInvariants(Nest);
  assumeWholeElements(Nest);
  splitFlatLoops(Nest);
  if (Error E = convertBranches(Nest, KeepConditionals))
    return E;
  recogniseExtrema(Nest);
  hoistInvariants(Nest);
  for (unsigned Round = 0; Round < MaxSplitsPerAccess; ++Round)
    if (!splitChosenAccesses(Nest))
      break;
  return Error::success();
}
