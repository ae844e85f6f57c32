#include "State.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

static void markFallBack(const NestRegion &Region) {
  DominatorTree Dominators(*Region.Start->getParent());
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder())
    if (Region.contains(&L->getHeader()->front()) &&
        Region.Blocks.contains(L->getBlocks().back()))
      addStringMetadataToLoop(L, FallBackAttribute, 1);
}

/// The new code uses the nest's local arrays without marking their lives.
static void removeLifetimes(const NestRegion &Region) {
  SmallSetVector<Value *, 4> Locals;
  for (BasicBlock *BB : Region.Blocks)
    for (Instruction &I : Region.instructions(BB))
      if (I.isLifetimeStartOrEnd() && isa<AllocaInst>(I.getOperand(0)))
        Locals.insert(I.getOperand(0));
  for (Value *Local : Locals)
    for (User *U : make_early_inc_range(Local->users()))
      if (cast<Instruction>(U)->isLifetimeStartOrEnd())
        cast<Instruction>(U)->eraseFromParent();
}

/// Returns a block that does nothing but enter the region, whose start may
/// move.
static BasicBlock *makeEntrance(NestRegion &Region) {
  BasicBlock *Before = Region.Start;
  if (Region.StartsAtHeader) {
    SmallSetVector<BasicBlock *, 2> Outside;
    for (BasicBlock *BB : predecessors(Region.Start))
      if (!Region.Blocks.contains(BB))
        Outside.insert(BB);
    Before = SplitBlockPredecessors(Region.Start, Outside.getArrayRef(), "");
  }
  BasicBlock *Entrance =
      Before->splitBasicBlock(Before->getTerminator(), "isochron.original");
  if (Region.Blocks.remove(Before))
    Region.Blocks.insert(Entrance);
  return Entrance;
}

static SmallVector<Value *> makeLiveIns(const Scratch &Nest,
                                        const NestRegion &Region,
                                        BasicBlock *Entrance) {
  SmallVector<Value *> LiveIns;
  for (Value *V : Nest.HostValues) {
    auto *Phi = dyn_cast<PHINode>(V);
    bool IsFirstValue =
        Phi && Region.StartsAtHeader && Phi->getParent() == Region.Start;
    LiveIns.push_back(IsFirstValue ? Phi->getIncomingValueForBlock(Entrance)
                                   : V);
  }
  BasicBlock &Top = Entrance->getParent()->getEntryBlock();
  IRBuilder<> B(&Top, Top.begin());
  while (LiveIns.size() < Nest.F->arg_size())
    LiveIns.push_back(B.CreateAlloca(B.getInt64Ty()));
  return LiveIns;
}

static Value *loadResult(IRBuilderBase &B, Type *T, Value *Cell) {
  if (T->isIntegerTy(1))
    return B.CreateTrunc(B.CreateLoad(B.getInt8Ty(), Cell), T);
  return B.CreateLoad(T, Cell);
}

/// Makes the code after the region use \p New if it comes through \p Done.
static void mergeAfter(const NestRegion &Region, Instruction &Old, Value *New,
                       BasicBlock *Done) {
  SSAUpdater Merger;
  Merger.Initialize(Old.getType(), Old.getName());
  Merger.AddAvailableValue(Old.getParent(), &Old);
  Merger.AddAvailableValue(Done, New);
  for (Use &U : make_early_inc_range(Old.uses()))
    if (!Region.Blocks.contains(cast<Instruction>(U.getUser())->getParent()))
      Merger.RewriteUse(U);
  Merger.UpdateDebugValues(&Old);
}

void LiftedNest::divert(Replacement Emit) {
  NestRegion &Region = S->Region;
  markFallBack(Region);
  removeLifetimes(Region);
  BasicBlock *Original = makeEntrance(Region);
  SmallVector<Value *> LiveIns = makeLiveIns(S->Nest, Region, Original);

  BasicBlock *Before = Original->getSinglePredecessor();
  IRBuilder<> B(Before);
  B.SetCurrentDebugLocation(Original->getTerminator()->getDebugLoc());
  Before->getTerminator()->eraseFromParent();
  Emit(B, LiveIns, Original);

  DenseMap<Instruction *, Value *> Results;
  for (auto [Old, Cell] : zip_first(
           S->Nest.LiveOuts, drop_begin(LiveIns, S->Nest.HostValues.size())))
    Results[Old] = loadResult(B, Old->getType(), Cell);
  BasicBlock *Done = B.GetInsertBlock();
  BasicBlock *Last = *find_if(predecessors(Region.Exit), [&](BasicBlock *BB) {
    return Region.Blocks.contains(BB);
  });
  B.CreateBr(Region.Exit);
  for (PHINode &Phi : Region.Exit->phis())
    Phi.addIncoming(Results.lookup_or(&Phi, Phi.getIncomingValueForBlock(Last)),
                    Done);
  for (Instruction *Old : S->Nest.LiveOuts)
    if (Old->getParent() != Region.Exit)
      mergeAfter(Region, *Old, Results[Old], Done);
}
