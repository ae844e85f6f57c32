#include "isochron/Lift/Branches.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static BasicBlock *newBlock(IRBuilderBase &B, StringRef Name) {
  return BasicBlock::Create(B.getContext(), Name,
                            B.GetInsertBlock()->getParent());
}

void isochron::emitIf(IRBuilderBase &B, Value *Condition, Emission Then,
                      Emission Else) {
  if (auto *Known = dyn_cast<ConstantInt>(Condition)) {
    if (Emission Taken = Known->isOne() ? Then : Else)
      Taken();
    return;
  }
  BasicBlock *Yes = newBlock(B, "then"), *No = newBlock(B, "else");
  BasicBlock *Done = Else ? newBlock(B, "endif") : No;
  B.CreateCondBr(Condition, Yes, No);
  B.SetInsertPoint(Yes);
  Then();
  B.CreateBr(Done);
  if (Else) {
    B.SetInsertPoint(No);
    Else();
    B.CreateBr(Done);
  }
  B.SetInsertPoint(Done);
}

void isochron::continueIf(IRBuilderBase &B, Value *Condition,
                          BasicBlock *Otherwise, MDNode *Weights) {
  BasicBlock *Next = newBlock(B, "passed");
  B.CreateCondBr(Condition, Next, Otherwise, Weights);
  B.SetInsertPoint(Next);
}

Value *isochron::emitValueIf(IRBuilderBase &B, Value *Condition,
                             function_ref<Value *()> Then, Value *Otherwise,
                             MDNode *Weights) {
  BasicBlock *Before = B.GetInsertBlock();
  BasicBlock *Yes = newBlock(B, "then"), *Done = newBlock(B, "endif");
  B.CreateCondBr(Condition, Yes, Done, Weights);
  B.SetInsertPoint(Yes);
  Value *Result = Then();
  Yes = B.GetInsertBlock();
  B.CreateBr(Done);
  B.SetInsertPoint(Done);
  PHINode *Merged = B.CreatePHI(Result->getType(), 2);
  Merged->addIncoming(Result, Yes);
  Merged->addIncoming(Otherwise ? Otherwise
                                : Constant::getNullValue(Result->getType()),
                      Before);
  return Merged;
}

Value *isochron::emitCount(IRBuilderBase &B, Value *Low, Value *High,
                           int64_t Stride, function_ref<void(Value *)> Body) {
  Value *Runs = B.CreateICmpSLE(Low, High);
  if (Runs == B.getFalse())
    return Low;
  BasicBlock *Before = B.GetInsertBlock();
  BasicBlock *Header = newBlock(B, "loop"), *Done = newBlock(B, "endloop");
  B.CreateCondBr(Runs, Header, Done);
  B.SetInsertPoint(Header);
  PHINode *Counter = B.CreatePHI(B.getInt64Ty(), 2);
  Counter->addIncoming(Low, Before);
  Body(Counter);
  Value *Next = B.CreateNSWAdd(Counter, B.getInt64(Stride));
  BasicBlock *Latch = B.GetInsertBlock();
  Counter->addIncoming(Next, Latch);
  B.CreateCondBr(B.CreateICmpSLE(Next, High), Header, Done);
  B.SetInsertPoint(Done);
  PHINode *Rest = B.CreatePHI(B.getInt64Ty(), 2);
  Rest->addIncoming(Low, Before);
  Rest->addIncoming(Next, Latch);
  return Rest;
}

AllocaInst *isochron::emitSlot(IRBuilderBase &B, Type *Ty) {
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Ty);
}

Value *isochron::callRuntime(IRBuilderBase &B, StringRef Name, Type *Result,
                             ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  CallInst *Call =
      B.CreateCall(B.GetInsertBlock()->getModule()->getOrInsertFunction(
                       Name, FunctionType::get(Result, Types, false)),
                   Arguments);
  Call->setDoesNotThrow();
  return Call;
}
