#include "isochron/Lift/VectorCalls.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

bool isochron::hasExactVectorForm(const CallInst &Call) {
  Intrinsic::ID ID = Call.getIntrinsicID();
  switch (ID) {
  case Intrinsic::ceil:
  case Intrinsic::copysign:
  case Intrinsic::fabs:
  case Intrinsic::floor:
  case Intrinsic::fma:
  case Intrinsic::fmuladd:
  case Intrinsic::maximum:
  case Intrinsic::maximumnum:
  case Intrinsic::maxnum:
  case Intrinsic::minimum:
  case Intrinsic::minimumnum:
  case Intrinsic::minnum:
  case Intrinsic::nearbyint:
  case Intrinsic::rint:
  case Intrinsic::round:
  case Intrinsic::roundeven:
  case Intrinsic::sqrt:
  case Intrinsic::trunc:
    return true;
  default:
    return Call.getType()->isIntegerTy() && isTriviallyVectorizable(ID);
  }
}

bool isochron::isLibrarySquareRoot(const CallInst &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  return (Name == "sqrt" || Name == "sqrtf") && !Call.isNoBuiltin() &&
         Call.arg_size() == 1 && Call.getType()->isFloatingPointTy();
}
