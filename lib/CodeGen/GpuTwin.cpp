#include "GpuModule.h"
#include "isochron/Lift/Branches.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace isochron;
using namespace llvm;

/// For each loop, and for null, a hash of the trip counts so far of it and the
/// loops around it. Threads of a warp that agree in it run together.
static DenseMap<const Loop *, Value *> numberIterations(const LoopInfo &Loops,
                                                        IRBuilderBase &B) {
  constexpr uint64_t Multiplier = 0x9e3779b97f4a7c15;
  DenseMap<const Loop *, Value *> Numbers = {{nullptr, B.getInt64(0)}};
  for (Loop *L : Loops.getLoopsInPreorder()) {
    BasicBlock *Header = L->getHeader();
    B.SetInsertPoint(Header->getFirstNonPHIIt());
    PHINode *Before = B.CreatePHI(B.getInt64Ty(), 2);
    Value *Trips = B.CreateAdd(Before, B.getInt64(1));
    for (BasicBlock *From : predecessors(Header))
      Before->addIncoming(L->contains(From) ? Trips : B.getInt64(0), From);
    Value *Outer = Numbers.lookup(L->getParentLoop());
    Numbers[L] = B.CreateAdd(B.CreateMul(Outer, B.getInt64(Multiplier)), Trips);
  }
  return Numbers;
}

void isochron::instrumentTwin(Function &Body) {
  IRBuilder<> B(Body.getContext());
  LoopInfo Loops{DominatorTree(Body)};
  DenseMap<const Loop *, Value *> Iterations = numberIterations(Loops, B);
  unsigned Site = 0;
  for (Instruction &I : instructions(Body)) {
    Value *Address = getLoadStorePointerOperand(&I);
    if (!Address || isa<AllocaInst>(getUnderlyingObject(Address, 0)))
      continue;
    B.SetInsertPoint(&I);
    TypeSize Bytes = I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
    callRuntime(B, "isochron_gpu_touch", B.getVoidTy(),
                {Address, B.getInt32(Bytes), B.getInt32(isa<StoreInst>(I)),
                 B.getInt32(Site++),
                 Iterations.at(Loops.getLoopFor(I.getParent()))});
  }
}
