#include "isochron/Lift/RowFunction.h"
#include "Scratch.h"
#include "isochron/Lift/LoopReader.h"
#include "isochron/Support/Refusal.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace isochron {

Expected<Function *> makeRowFunction(Loop &L, FunctionAnalysisManager &FAM,
                                     Module &Code) {
  Function &Host = *L.getHeader()->getParent();
  Expected<lift::NestRegion> Region =
      lift::findRegion(&L, FAM.getResult<DominatorTreeAnalysis>(Host),
                       FAM.getResult<LoopAnalysis>(Host));
  if (!Region)
    return Region.takeError();
  lift::Scratch Nest(*Region, Code);
  if (!Nest.LiveOuts.empty() || !Nest.LocalArrays.empty())
    return refuse("its iterations share a variable");
  Loop &Copy = **Nest.Loops.begin();
  SmallVector<Induction> Rules;
  for (PHINode &Phi : Copy.getHeader()->phis()) {
    std::optional<Induction> Rule = findInduction(Phi, Copy);
    if (!Rule)
      return refuse("its iterations pass on a value");
    Rules.push_back(*Rule);
  }

  IRBuilder<> B(Code.getContext());
  Function *Rows = Function::Create(
      FunctionType::get(B.getVoidTy(),
                        {B.getPtrTy(), B.getInt64Ty(), B.getInt64Ty()}, false),
      GlobalValue::InternalLinkage, "rows", Code);
  Rows->setDoesNotThrow();
  BasicBlock *Before = Copy.getLoopPredecessor();
  B.SetInsertPoint(Before->getTerminator());
  for (auto [Position, Phi, Rule] : enumerate(Copy.getHeader()->phis(), Rules))
    Phi.setIncomingValueForBlock(
        Before, Position == 0 ? Rows->getArg(2)
                              : Rule.emitAfter(B, Rule.Start, Rows->getArg(1)));

  auto *Frame =
      StructType::get(B.getContext(), Nest.F->getFunctionType()->params());
  B.SetInsertPoint(&Nest.prologue().front());
  for (Argument &LiveIn : Nest.F->args())
    LiveIn.replaceAllUsesWith(
        B.CreateLoad(LiveIn.getType(), B.CreateStructGEP(Frame, Rows->getArg(0),
                                                         LiveIn.getArgNo())));
  Rows->splice(Rows->end(), Nest.F);
  stripDebugInfo(*Rows);
  return Rows;
}

void reopenFallBack(Loop &L) {
  for (Loop *Part : L.getLoopsInPreorder())
    Part->setLoopID(makePostTransformationMetadata(
        L.getHeader()->getContext(), Part->getLoopID(),
        {lift::FallBackAttribute}, {}));
}

} // namespace isochron
