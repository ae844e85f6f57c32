#include "GpuMath.h"
#include "GpuModule.h"
#include "isochron/Lift/VectorCalls.h"
#include "isochron/Support/Refusal.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace isochron;
using namespace llvm;

static bool isDeviceType(const Type *Ty) {
  return Ty->isFloatTy() || Ty->isDoubleTy() || Ty->isPointerTy() ||
         (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64);
}

static Error checkPayload(const Instruction &I, DeviceNeeds &Needs) {
  if (!isDeviceType(I.getType()) || !all_of(I.operand_values(), [](auto *V) {
        return isDeviceType(V->getType());
      }))
    return refuse("it computes in a type that kernels lack");
  if (I.getOpcode() == Instruction::FRem)
    return refuse("it calls fmod, which kernels lack");
  Needs.IsStrict |= isa<FPMathOperator>(I) && !isa<SelectInst>(I) &&
                    !(I.hasAllowReassoc() && I.hasApproxFunc());
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return Error::success();
  if (isLibrarySquareRoot(*Call)) {
    Needs.MayNeedHost = true;
    return Error::success();
  }
  if (canApproximate(*Call)) {
    Needs.MayNeedHost |= takesAngle(*Call);
    return Error::success();
  }
  // Those that round to an integer type would be calls of a library.
  if (hasExactVectorForm(*Call) &&
      Call->getType() == Call->getArgOperand(0)->getType())
    return Error::success();
  return refuse("it calls " + Call->getCalledOperand()->getName() +
                ", which kernels lack");
}

Expected<DeviceNeeds> isochron::findDeviceNeeds(const Model &M,
                                                const Bindings &Values) {
  if (!hasPtxBackEnd())
    return refuse("this LLVM was built without the NVPTX target");
  DeviceNeeds Needs;
  for (const Statement &S : M.Statements)
    for (const Operation &Op : S.Body)
      if (Op.Kind == Operation::Compute)
        if (Error E = checkPayload(*Values.Payloads[Op.Ref], Needs))
          return E;
  return Needs;
}

/// Has no value if \p Call may stay.
static DeviceResult replaceCall(IRBuilderBase &B, CallInst &Call, bool Fuses) {
  if (canApproximate(Call))
    return emitApproximation(B, Call, Fuses);
  B.setFastMathFlags(Call.getFastMathFlags());
  SmallVector<Value *, 3> X(Call.args());
  if (isLibrarySquareRoot(Call))
    return {B.CreateUnaryIntrinsic(Intrinsic::sqrt, X[0]),
            B.CreateFCmpOLT(X[0], ConstantFP::getZero(X[0]->getType()))};
  if (Call.getIntrinsicID() == Intrinsic::fmuladd)
    return {emitMultiplyAdd(B, X[0], X[1], X[2], Fuses)};
  return {};
}

void isochron::pinArithmetic(Function &Kernel, bool Fuses, Value *NeedsHost) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(Kernel))
    if (isa<CallInst>(I) && isa<FPMathOperator>(I))
      Calls.push_back(cast<CallInst>(&I));
  for (CallInst *Call : Calls) {
    IRBuilder<> B(Call);
    DeviceResult New = replaceCall(B, *Call, Fuses);
    if (!New.Result)
      continue;
    if (New.NeedsHost) {
      B.SetInsertPoint(SplitBlockAndInsertIfThen(B.CreateFreeze(New.NeedsHost),
                                                 Call->getIterator(), false));
      B.CreateStore(B.getInt64(1), NeedsHost);
    }
    Call->replaceAllUsesWith(New.Result);
    Call->eraseFromParent();
  }
}
