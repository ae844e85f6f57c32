#include "LocalArrays.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace isochron;
using namespace isochron::lift;

static bool isSave(const Value *V) {
  return match(V, m_Intrinsic<Intrinsic::stacksave>());
}

static bool isRestore(const Value *V) {
  return match(V, m_Intrinsic<Intrinsic::stackrestore>());
}

bool lift::movesStack(const Instruction &I) {
  return isSave(&I) || isRestore(&I);
}

/// Whether \p Pointer serves only to reach cells.
static bool staysInside(const Value *Pointer) {
  return all_of(Pointer->uses(), [](const Use &U) {
    const User *By = U.getUser();
    return isa<LoadInst, MemIntrinsic>(By) ||
           (isa<StoreInst>(By) && U.getOperandNo() == 1) ||
           (isa<GetElementPtrInst>(By) && staysInside(By));
  });
}

Error lift::nameLocalArrays(Scratch &Nest) {
  SmallVector<Instruction *> Dropped;
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB) {
      if (!movesStack(I) && !isa<AllocaInst>(I))
        continue;
      if (isRestore(&I) ? !isSave(I.getOperand(0))
          : isSave(&I)  ? !all_of(I.users(), isRestore)
                        : !staysInside(&I))
        return refuseAt(I, "an array of variable length lives partly outside "
                           "it, or is used other than by subscripts");
      Dropped.push_back(&I);
    }
  IRBuilder<> B(Nest.prologue().getTerminator());
  for (Instruction *I : reverse(Dropped)) {
    if (isa<AllocaInst>(I)) {
      Value *Root = B.CreateAlloca(B.getInt8Ty());
      Nest.LocalArrays.insert(Root);
      I->replaceAllUsesWith(Root);
    }
    I->eraseFromParent();
  }
  return Error::success();
}
