#include "Payloads.h"
#include "isochron/Lift/VectorCalls.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

ValueType lift::describeType(Type *T) {
  if (T->isPointerTy())
    return {ValueType::Pointer, 64};
  return {T->isIntegerTy() ? ValueType::Integer : ValueType::Float,
          T->getScalarSizeInBits()};
}

static Operation::CostClass costOfCall(const CallInst &Call) {
  Intrinsic::ID ID = Call.getIntrinsicID();
  if (ID == Intrinsic::fma || ID == Intrinsic::fmuladd)
    return Operation::Multiply;
  if (ID == Intrinsic::sqrt || isLibrarySquareRoot(Call))
    return Operation::Divide;
  return hasExactVectorForm(Call) || Call.getType()->isIntegerTy()
             ? Operation::Simple
             : Operation::Call;
}

Operation::CostClass lift::costOf(const Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::BitCast:
  case Instruction::Freeze:
  case Instruction::Trunc:
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
    return Operation::Free;
  case Instruction::Mul:
  case Instruction::FMul:
    return Operation::Multiply;
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::SRem:
  case Instruction::URem:
    return isa<Constant>(I.getOperand(1)) ? Operation::Multiply
                                          : Operation::Divide;
  case Instruction::FDiv:
    return Operation::Divide;
  case Instruction::FRem:
    return Operation::Call;
  case Instruction::Call:
    return costOfCall(cast<CallInst>(I));
  default:
    return Operation::Simple;
  }
}

static Operation::Combiner combinerOfIntrinsic(Intrinsic::ID Id) {
  switch (Id) {
  case Intrinsic::smin:
  case Intrinsic::minnum:
  case Intrinsic::minimum:
    return Operation::Min;
  case Intrinsic::smax:
  case Intrinsic::maxnum:
  case Intrinsic::maximum:
    return Operation::Max;
  case Intrinsic::umin:
    return Operation::UMin;
  case Intrinsic::umax:
    return Operation::UMax;
  default:
    return Operation::None;
  }
}

Operation::Combiner lift::combinerOf(const Instruction &I) {
  if (isa<FPMathOperator>(I) && !(I.hasAllowReassoc() && I.hasNoSignedZeros()))
    return Operation::None;
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::FAdd:
    return Operation::Add;
  case Instruction::Mul:
  case Instruction::FMul:
    return Operation::Mul;
  case Instruction::And:
    return Operation::And;
  case Instruction::Or:
    return Operation::Or;
  case Instruction::Xor:
    return Operation::Xor;
  case Instruction::Call:
    return combinerOfIntrinsic(cast<CallInst>(I).getIntrinsicID());
  default:
    return Operation::None;
  }
}
