#include "Calls.h"
#include "Evaluator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// Each multiplies the pieces of every domain and dependence after it.
constexpr unsigned MaxDividingBranches = 1;
constexpr unsigned MaxLoadsTried = 200;

namespace {

/// Blocks without a loop, entered from Head alone and left for Join alone.
struct Hammock {
  BasicBlock *Head = nullptr, *Join = nullptr;
  SmallVector<BasicBlock *> Inside; ///< In topological order.
  /// The loads of cells that are accessed whichever way the branches go.
  SmallPtrSet<const Instruction *, 4> SafeLoads;
};

class BranchClassifier {
public:
  BranchClassifier(Scratch &Nest, bool KeepConditionals)
      : Nest(Nest), Values(Nest), PostDominators(*Nest.F),
        KeepConditionals(KeepConditionals) {}
  Expected<SmallVector<Hammock>> run();

private:
  std::optional<Hammock> findHammock(BasicBlock *Head) const;
  bool isWorthKeeping(const Hammock &H, const Test &T);
  void findSafeLoads(Hammock &H);
  Error refuseBranch(BranchInst &Branch);

  Scratch &Nest;
  Evaluator Values;
  PostDominatorTree PostDominators;
  bool KeepConditionals;
  unsigned DividingBranches = 0, LoadsTried = 0;
};

/// Moves a hammock's instructions into its head.
class Flattener {
public:
  Flattener(Scratch &Nest, const Hammock &H)
      : Nest(Nest), H(H), B(H.Head->getTerminator()) {}
  void run();

private:
  Value *edgePredicate(BasicBlock *From, BasicBlock *To);
  Value *merge(PHINode &Phi);
  void absorb(BasicBlock *BB);

  Scratch &Nest;
  const Hammock &H;
  IRBuilder<> B;
  DenseMap<BasicBlock *, Value *> Reached;
};

} // namespace

std::optional<Hammock> BranchClassifier::findHammock(BasicBlock *Head) const {
  const Loop *L = Nest.Loops.getLoopFor(Head);
  while (Head != &Nest.prologue() && Nest.Loops.getLoopFor(Head) == L) {
    const DomTreeNode *After = PostDominators.getNode(Head)->getIDom();
    if (!After || !After->getBlock())
      return std::nullopt;
    Hammock H;
    H.Head = Head;
    H.Join = After->getBlock();
    SmallSetVector<BasicBlock *, 8> Blocks;
    Blocks.insert(Head);
    for (unsigned I = 0; I < Blocks.size(); ++I)
      for (BasicBlock *Next : successors(Blocks[I])) {
        if (Nest.Loops.isLoopHeader(Next) || Nest.Loops.getLoopFor(Next) != L)
          return std::nullopt;
        if (Next != H.Join)
          Blocks.insert(Next);
      }
    copy_if(Nest.Order, std::back_inserter(H.Inside),
            [&](BasicBlock *BB) { return BB != Head && Blocks.contains(BB); });
    if (all_of(H.Inside, [&](BasicBlock *BB) {
          return Nest.Dominators.dominates(Head, BB);
        }))
      return H;
    Head = Nest.Dominators.getNode(Head)->getIDom()->getBlock();
  }
  return std::nullopt;
}

static bool feedsAddress(const Value *V, unsigned Fuel = 6) {
  if (V->getType()->isPointerTy())
    return true;
  return Fuel != 0 && V->getType()->isIntegerTy() &&
         any_of(V->users(), [&](const User *U) {
           return !isa<StoreInst>(U) && feedsAddress(U, Fuel - 1);
         });
}

/// A branch is worth keeping if it shrinks the domain of an access and does not
/// hide a subscript in a phi.
bool BranchClassifier::isWorthKeeping(const Hammock &H, const Test &T) {
  auto HasEffect = [](const BasicBlock *BB) {
    return any_of(*BB, [](const Instruction &I) {
      return I.mayReadOrWriteMemory() || I.isIntDivRem();
    });
  };
  auto IsSubscript = [](const PHINode &Phi) { return feedsAddress(&Phi); };
  if (!KeepConditionals || none_of(H.Inside, HasEffect) ||
      any_of(H.Join->phis(), IsSubscript))
    return false;
  bool Divides =
      Values.anyAtom(*T.Holds, [](const Atom &A) { return A.divides(); });
  return !Divides || ++DividingBranches <= MaxDividingBranches;
}

void BranchClassifier::findSafeLoads(Hammock &H) {
  auto IsSameCell = [&](Instruction &A, Instruction &B) {
    if (!isa<LoadInst, StoreInst>(B) ||
        getLoadStoreType(&A) != getLoadStoreType(&B))
      return false;
    Address First = Values.address(getLoadStorePointerOperand(&A));
    Address Second = Values.address(getLoadStorePointerOperand(&B));
    return First.Roots == Second.Roots && First.Plane == Second.Plane &&
           First.Offset.Value == Second.Offset.Value &&
           !Values.hasData(First.Offset.Value);
  };
  for (BasicBlock *Home : H.Inside)
    for (Instruction &Load : *Home) {
      if (!isa<LoadInst>(Load) || ++LoadsTried > MaxLoadsTried)
        continue;
      // The blocks from which every path through the hammock accesses the cell.
      SmallPtrSet<const BasicBlock *, 8> Accessing;
      auto Visit = [&](BasicBlock *BB) {
        if (any_of(*BB, [&](Instruction &I) { return IsSameCell(Load, I); }) ||
            all_of(successors(BB),
                   [&](BasicBlock *Next) { return Accessing.contains(Next); }))
          Accessing.insert(BB);
      };
      for_each(reverse(H.Inside), Visit);
      Visit(H.Head);
      if (Accessing.contains(H.Head))
        H.SafeLoads.insert(&Load);
    }
}

Error BranchClassifier::refuseBranch(BranchInst &Branch) {
  const Loop *L = Nest.loopOf(&Branch);
  bool IsKnown = Values.test(Branch.getCondition()).Holds;
  if (!L || !L->isLoopExiting(Branch.getParent()))
    return refuseAt(Branch, IsKnown ? "a condition around an inner loop is not "
                                      "linear in the loop counters"
                                    : "data decides whether an inner loop "
                                      "runs");
  auto *Compare = dyn_cast<ICmpInst>(Branch.getCondition());
  if (Compare && Compare->getOperand(0)->getType()->getScalarSizeInBits() > 64)
    return refuseAt(Branch, "a loop counter is wider than 64 bits");
  return refuseAt(Branch, "the number of iterations of a loop depends on data "
                          "or is not linear in the outer counters; if it is "
                          "always the same, compute it before the nest");
}

Expected<SmallVector<Hammock>> BranchClassifier::run() {
  SmallVector<Hammock> Found;
  SmallPtrSet<BasicBlock *, 16> Covered;
  for (BasicBlock *BB : Nest.Order) {
    auto *Branch = dyn_cast<BranchInst>(BB->getTerminator());
    if (!Branch || Branch->isUnconditional() || Covered.contains(BB))
      continue;
    Test T = Values.test(Branch->getCondition());
    std::optional<Hammock> H = findHammock(BB);
    if (isStaticControl(T, Values) && (!H || isWorthKeeping(*H, T)))
      continue;
    if (!H)
      return refuseBranch(*Branch);
    Covered.insert_range(H->Inside);
    erase_if(Found, [&](const Hammock &Other) {
      return Other.Head == H->Head || Covered.contains(Other.Head);
    });
    findSafeLoads(*H);
    Found.push_back(*H);
  }
  return Found;
}

Value *Flattener::edgePredicate(BasicBlock *From, BasicBlock *To) {
  auto *Branch = cast<BranchInst>(From->getTerminator());
  Value *Before = From == H.Head ? B.getTrue() : Reached[From];
  if (From->getUniqueSuccessor())
    return Before;
  Value *Taken = Branch->getCondition();
  if (Branch->getSuccessor(0) != To)
    Taken = B.CreateNot(Taken);
  return From == H.Head ? Taken : B.CreateLogicalAnd(Before, Taken);
}

/// The value that \p Phi takes on the edges from the hammock.
Value *Flattener::merge(PHINode &Phi) {
  Value *Result = nullptr;
  for (const Use &U : Phi.incoming_values()) {
    BasicBlock *From = Phi.getIncomingBlock(U);
    if (From != H.Head && !Reached.contains(From))
      continue;
    Result =
        !Result || Result == U
            ? U
            : B.CreateSelect(edgePredicate(From, Phi.getParent()), U, Result);
  }
  return Result;
}

void Flattener::absorb(BasicBlock *BB) {
  Value *Predicate = nullptr;
  for (BasicBlock *From : predecessors(BB)) {
    Value *Edge = edgePredicate(From, BB);
    Predicate = Predicate ? B.CreateLogicalOr(Predicate, Edge) : Edge;
  }
  for (Instruction &I : make_early_inc_range(drop_end(*BB))) {
    if (auto *Phi = dyn_cast<PHINode>(&I)) {
      Phi->replaceAllUsesWith(merge(*Phi));
      Phi->eraseFromParent();
      continue;
    }
    I.moveBefore(H.Head->getTerminator()->getIterator());
    if ((I.mayReadOrWriteMemory() && !H.SafeLoads.contains(&I)) ||
        (I.isIntDivRem() && !isSafeToSpeculativelyExecute(&I)))
      Nest.Predicates[&I] = Predicate;
    if (auto *Call = dyn_cast<CallInst>(&I))
      Call->dropUBImplyingAttrsAndMetadata();
  }
  Reached[BB] = Predicate;
}

void Flattener::run() {
  for (BasicBlock *BB : H.Inside)
    absorb(BB);
  for (PHINode &Phi : H.Join->phis()) {
    Value *Merged = merge(Phi);
    Phi.removeIncomingValueIf(
        [&](unsigned I) {
          BasicBlock *From = Phi.getIncomingBlock(I);
          return From == H.Head || Reached.contains(From);
        },
        /*DeletePHIIfEmpty=*/false);
    Phi.addIncoming(Merged, H.Head);
  }
  ReplaceInstWithInst(H.Head->getTerminator(), BranchInst::Create(H.Join));
  for (BasicBlock *BB : H.Inside)
    BB->dropAllReferences();
  for (BasicBlock *BB : H.Inside)
    BB->eraseFromParent();
}

Error lift::convertBranches(Scratch &Nest, bool KeepConditionals) {
  Expected<SmallVector<Hammock>> Found =
      BranchClassifier(Nest, KeepConditionals).run();
  if (!Found)
    return Found.takeError();
  for (const Hammock &H : *Found)
    Flattener(Nest, H).run();
  for (const Hammock &H : reverse(*Found))
    if (H.Join->getSinglePredecessor() == H.Head)
      MergeBlockIntoPredecessor(H.Join);
  Nest.updateAnalyses();
  return Error::success();
}
