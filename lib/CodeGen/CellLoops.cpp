#include "isochron/CodeGen/CellLoops.h"
#include "CellSearch.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace isochron {

namespace {

/// A value for each phi of the loop's header.
using State = SmallVector<Value *>;

/// A block with a phi for each of the header's.
struct Junction {
  BasicBlock *Block = nullptr;
  State Values;

  void addIncoming(const State &From, BasicBlock *Predecessor) const {
    for (auto [Phi, V] : zip(Values, From))
      cast<PHINode>(Phi)->addIncoming(V, Predecessor);
  }
};

class CellLoops {
public:
  explicit CellLoops(LoopCells &Cells)
      : Cells(Cells), L(Cells.L), Header(L.getHeader()),
        Before(L.getLoopPredecessor()), Latch(L.getLoopLatch()),
        B(Header->getContext()) {}
  SmallVector<BasicBlock *> emit(unsigned MinIterations);

private:
  BasicBlock *newBlock(const Twine &Name) {
    return BasicBlock::Create(B.getContext(), Name, Header->getParent(),
                              Header);
  }
  Junction newJunction(const Twine &Name);
  SwitchInst *emitWalk(CellSearch &Search, const State &Start);
  /// \p Values, with each induction as it is after the run.
  State advance(State Values, Value *Count);
  BasicBlock *emitSkip();
  SmallVector<BasicBlock *> copyBody(const LoopVersion &Version,
                                     ValueToValueMapTy &Copies);
  BasicBlock *emitVersion(const LoopVersion &Version, BasicBlock *Entrance);

  LoopCells &Cells;
  Loop &L;
  BasicBlock *Header, *Before, *Latch;
  IRBuilder<> B;
  /// Before and after a run of cells, and before the original loop.
  Junction Run, Done, Resume;
  /// The iterations of the run.
  Value *First = nullptr, *Past = nullptr;
  SmallVector<BasicBlock *> Copied;
};

} // namespace

/// Leaves the builder in it.
Junction CellLoops::newJunction(const Twine &Name) {
  Junction Result{newBlock(Name)};
  B.SetInsertPoint(Result.Block);
  for (PHINode &Phi : Header->phis())
    Result.Values.push_back(B.CreatePHI(Phi.getType(), 2));
  return Result;
}

/// Returns the choice of an action, which has no cases yet.
SwitchInst *CellLoops::emitWalk(CellSearch &Search, const State &Start) {
  BasicBlock *Entrance = B.GetInsertBlock(), *Merge = newBlock("cells.merge"),
             *Choose = newBlock("cells.choose");
  Value *FirstAction = Search.emitAction(B.getInt64(0));
  Run = newJunction("cells");
  BranchInst::Create(Run.Block, Entrance);
  PHINode *Position = B.CreatePHI(B.getInt64Ty(), 2);
  PHINode *Action = B.CreatePHI(B.getInt8Ty(), 2);
  B.CreateBr(Merge);

  B.SetInsertPoint(Merge);
  PHINode *Reached = B.CreatePHI(B.getInt64Ty(), 2);
  First = Position;
  Past = Search.emitNextCut(Reached);
  Value *NextAction = Search.emitAction(Past);
  Value *HasMore = B.CreateICmpULT(Past, Search.end());
  B.CreateCondBr(B.CreateAnd(HasMore, B.CreateICmpEQ(NextAction, Action)),
                 Merge, Choose);
  Reached->addIncoming(Position, Run.Block);
  Reached->addIncoming(Past, Merge);

  Done = newJunction("cells.next");
  B.CreateCondBr(HasMore, Run.Block, Resume.Block);
  Run.addIncoming(Start, Entrance);
  Run.addIncoming(Done.Values, Done.Block);
  Position->addIncoming(B.getInt64(0), Entrance);
  Position->addIncoming(Past, Done.Block);
  Action->addIncoming(FirstAction, Entrance);
  Action->addIncoming(NextAction, Done.Block);
  Resume.addIncoming(Done.Values, Done.Block);
  Resume.addIncoming(Run.Values, Choose);
  B.SetInsertPoint(Choose);
  return B.CreateSwitch(Action, Resume.Block);
}

State CellLoops::advance(State Values, Value *Count) {
  for (auto [Phi, Start, V] : zip(Header->phis(), Run.Values, Values))
    if (std::optional<Induction> Rule = findInduction(Phi, L))
      V = Rule->emitAfter(B, Start, Count);
  return Values;
}

BasicBlock *CellLoops::emitSkip() {
  B.SetInsertPoint(newBlock("cells.skip"));
  Done.addIncoming(advance(Run.Values, B.CreateSub(Past, First)),
                   B.GetInsertBlock());
  return B.CreateBr(Done.Block)->getParent();
}

/// The header's phis keep only their values from the latch.
SmallVector<BasicBlock *> CellLoops::copyBody(const LoopVersion &Version,
                                              ValueToValueMapTy &Copies) {
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *BB : Version.blocks()) {
    BasicBlock *Copy = CloneBasicBlock(BB, Copies, ".tight");
    Copy->insertInto(Header->getParent(), Header);
    Copies[BB] = Blocks.emplace_back(Copy);
    for (PHINode &Phi : Copy->phis())
      Phi.removeIncomingValueIf(
          [&](unsigned I) {
            return !Version.isTaken(Phi.getIncomingBlock(I), BB);
          },
          /*DeletePHIIfEmpty=*/false);
    auto *Branch = dyn_cast<BranchInst>(Copy->getTerminator());
    if (!Branch || Branch->isUnconditional() || Copy->getUniqueSuccessor())
      continue;
    if (std::optional<bool> Turn = Version.truthOf(Branch->getCondition())) {
      BranchInst::Create(Branch->getSuccessor(!*Turn), Copy)
          ->copyMetadata(*Branch, {LLVMContext::MD_loop, LLVMContext::MD_dbg});
      Branch->eraseFromParent();
    }
  }
  for (BasicBlock *BB : Version.blocks())
    for (Instruction &I : *BB)
      if (std::optional<bool> Truth = Version.truthOf(&I))
        Copies[&I] = B.getInt1(*Truth);
  remapInstructionsInBlocks(Blocks, Copies);
  for (Instruction *Root : Cells.Roots)
    if (Value *Copy = Copies.lookup(Root))
      makeRootPure(*cast<Instruction>(Copy));
  return Blocks;
}

BasicBlock *CellLoops::emitVersion(const LoopVersion &Version,
                                   BasicBlock *Entrance) {
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks = copyBody(Version, Copies);
  BasicBlock *Top = Blocks.front(), *Bottom = newBlock("cells.step");
  Instruction *Back = cast<BasicBlock>(Copies[Latch])->getTerminator();
  Back->setMetadata(LLVMContext::MD_loop, nullptr);
  Back->replaceSuccessorWith(Top, Bottom);
  State After;
  for (auto [Phi, Start] : zip(Top->phis(), Run.Values)) {
    After.push_back(Phi.getIncomingValue(0));
    Phi.removeIncomingValueIf([](unsigned) { return true; }, false);
    Phi.addIncoming(Start, Entrance);
    Phi.addIncoming(After.back(), Bottom);
  }
  B.SetInsertPoint(Entrance);
  Value *Count = B.CreateNUWSub(Past, First);
  After = advance(After, Count);
  B.CreateBr(Top);

  B.SetInsertPoint(Bottom);
  PHINode *Left = PHINode::Create(B.getInt64Ty(), 2, "", Top->begin());
  Value *Fewer = B.CreateNSWAdd(Left, B.getInt64(-1));
  B.CreateCondBr(B.CreateIsNotNull(Fewer), Top, Done.Block)
      ->setMetadata(LLVMContext::MD_loop, L.getLoopID());
  Left->addIncoming(Count, Entrance);
  Left->addIncoming(Fewer, Bottom);
  Done.addIncoming(After, Bottom);
  append_range(Copied, Blocks);
  return Top;
}

SmallVector<BasicBlock *> CellLoops::emit(unsigned MinIterations) {
  addStringMetadataToLoop(&L, ScannedMark, 1);
  B.SetCurrentDebugLocation(Before->getTerminator()->getDebugLoc());
  BasicBlock *Guards = newBlock("cells.guards"), *Bail = newBlock("cells.bail");
  State Start;
  for (PHINode &Phi : Header->phis())
    Start.push_back(Phi.getIncomingValueForBlock(Before));
  Resume = newJunction("cells.resume");
  BranchInst::Create(Resume.Block, Bail);
  Resume.addIncoming(Start, Bail);

  B.SetInsertPoint(Guards);
  CellSearch Search(B, Cells, Bail, MinIterations);
  SwitchInst *Choice = emitWalk(Search, Start);
  if (is_contained(Cells.Actions, LoopCells::Skip))
    Choice->addCase(B.getInt8(LoopCells::Skip), emitSkip());
  SmallVector<BasicBlock *> Headers;
  for (auto [Position, Version] : enumerate(Cells.Versions)) {
    BasicBlock *Entrance = newBlock("cells.version");
    Choice->addCase(B.getInt8(LoopCells::FirstVersion + Position), Entrance);
    Headers.push_back(emitVersion(Version, Entrance));
  }

  // Only now, since the loop must have one predecessor while it is read.
  BranchInst::Create(Header, Resume.Block);
  Before->getTerminator()->replaceSuccessorWith(Header, Guards);
  for (auto [Phi, Resumed] : zip(Header->phis(), Resume.Values)) {
    Phi.removeIncomingValueIf(
        [&Phi = Phi, this](unsigned I) {
          return Phi.getIncomingBlock(I) == Before;
        },
        /*DeletePHIIfEmpty=*/false);
    Phi.addIncoming(Resumed, Resume.Block);
  }
  // A version also runs where its dead loads would not have.
  for (BasicBlock *BB : Copied)
    SimplifyInstructionsInBlock(BB);
  return Headers;
}

SmallVector<BasicBlock *> emitCellLoops(LoopCells &Cells,
                                        unsigned MinIterations) {
  return CellLoops(Cells).emit(MinIterations);
}

} // namespace isochron
