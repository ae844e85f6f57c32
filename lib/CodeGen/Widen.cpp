#include "isochron/CodeGen/Widen.h"
#include "isochron/Lift/Branches.h"
#include "isochron/Lift/VectorCalls.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace isochron {

static bool isVector(const Value *V) { return V && V->getType()->isVectorTy(); }

namespace {

class Widener {
public:
  /// \p Lanes is 0 for a scalar result.
  Widener(IRBuilderBase &B, const Instruction &Payload, unsigned Lanes,
          Value *Mask)
      : B(B), Payload(Payload), Lanes(Lanes), Mask(Mask) {}

  Value *emit(SmallVector<Value *, 3> Operands) {
    const auto *Call = dyn_cast<CallInst>(&Payload);
    if (!Call)
      return emitOperator(Operands);
    if (hasExactVectorForm(*Call))
      return emitIntrinsic(Call->getIntrinsicID(), Operands);
    if (Lanes && isLibrarySquareRoot(*Call))
      return emitSquareRoot(spread(Operands[0]));
    return emitCallPerLane(Operands);
  }

private:
  Type *resultType() const {
    return Lanes ? FixedVectorType::get(Payload.getType(), Lanes)
                 : Payload.getType();
  }

  Value *spread(Value *V) {
    return Lanes && !isVector(V) ? B.CreateVectorSplat(Lanes, V) : V;
  }

  Value *laneOf(Value *V, unsigned Lane) {
    return isVector(V) ? B.CreateExtractElement(V, Lane) : V;
  }

  Value *emitOperator(MutableArrayRef<Value *> Operands) {
    // An address takes scalars as they are, and its field numbers must be so.
    unsigned Spread = isa<GetElementPtrInst>(Payload) ? 1 : Operands.size();
    for (Value *&Operand : Operands.take_front(Spread))
      Operand = spread(Operand);
    if (Mask && Payload.isIntDivRem())
      Operands[1] = harmlessDivisor(Operands[1]);

    Instruction *Copy = copyPayload(Operands);
    Copy->mutateType(resultType());
    // A regrouped sum or product may overflow where the original did not.
    if (!isa<FPMathOperator>(Copy) && (Mask || Copy->isAssociative()))
      Copy->dropPoisonGeneratingFlags();
    return B.Insert(Copy);
  }

  Value *harmlessDivisor(Value *Divisor) {
    const APInt *Known;
    if (PatternMatch::match(Divisor, PatternMatch::m_APInt(Known)) &&
        !Known->isZero() && !Known->isAllOnes())
      return Divisor;
    return B.CreateSelect(Mask, Divisor,
                          ConstantInt::get(Divisor->getType(), 1));
  }

  Value *emitIntrinsic(Intrinsic::ID ID, MutableArrayRef<Value *> Operands) {
    for (auto [Position, Operand] : enumerate(Operands))
      if (!isVectorIntrinsicWithScalarOpAtArg(ID, Position, nullptr))
        Operand = spread(Operand);
    FastMathFlags Flags;
    if (isa<FPMathOperator>(Payload))
      Flags = Payload.getFastMathFlags();
    return B.CreateIntrinsic(resultType(), ID, Operands, Flags);
  }

  /// The library treats all negative numbers alike, so one call gives both the
  /// errno and the NaN of every such lane.
  Value *emitSquareRoot(Value *Operand) {
    Value *Roots = emitIntrinsic(Intrinsic::sqrt, Operand);
    if (!Payload.mayWriteToMemory())
      return Roots;
    Value *IsNegative = B.CreateFreeze(
        B.CreateFCmpOLT(Operand, ConstantFP::getZero(Operand->getType())));
    if (Mask)
      IsNegative = B.CreateLogicalAnd(spread(Mask), IsNegative);
    MDNode *Rarely = MDBuilder(B.getContext()).createUnlikelyBranchWeights();
    auto Complain = [&] {
      Value *NaN = emitCall(ConstantFP::get(Payload.getType(), -1.0));
      return B.CreateSelect(IsNegative, spread(NaN), Roots);
    };
    return emitValueIf(B, B.CreateOrReduce(IsNegative), Complain, Roots,
                       Rarely);
  }

  Value *emitCallPerLane(ArrayRef<Value *> Operands) {
    Value *Result = PoisonValue::get(resultType());
    for (unsigned Lane = 0; Lane < std::max(Lanes, 1U); ++Lane) {
      auto Call = [&] {
        SmallVector<Value *, 3> Arguments;
        for (Value *Operand : Operands)
          Arguments.push_back(laneOf(Operand, Lane));
        Value *One = emitCall(Arguments);
        return Lanes ? B.CreateInsertElement(Result, One, Lane) : One;
      };
      Result = Mask ? emitValueIf(B, laneOf(Mask, Lane), Call, Result) : Call();
    }
    return Result;
  }

  /// The payload lives in another module, so its callee is declared anew.
  Value *emitCall(ArrayRef<Value *> Arguments) {
    auto *Call = cast<CallInst>(copyPayload(Arguments));
    const Function *Callee = Call->getCalledFunction();
    FunctionCallee Local = B.GetInsertBlock()->getModule()->getOrInsertFunction(
        Callee->getName(), Callee->getFunctionType(), Callee->getAttributes());
    cast<Function>(Local.getCallee())->setCallingConv(Callee->getCallingConv());
    Call->setCalledFunction(Local);
    return B.Insert(Call);
  }

  Instruction *copyPayload(ArrayRef<Value *> Operands) {
    Instruction *Copy = Payload.clone();
    Copy->dropUnknownNonDebugMetadata(LLVMContext::MD_fpmath);
    Copy->setDebugLoc(DebugLoc());
    for (auto [Position, Operand] : enumerate(Operands))
      Copy->setOperand(Position, Operand);
    return Copy;
  }

  IRBuilderBase &B;
  const Instruction &Payload;
  unsigned Lanes;
  Value *Mask;
};

} // namespace

Value *emitWidened(IRBuilderBase &B, const Instruction &Payload,
                   ArrayRef<Value *> Operands, unsigned Lanes, Value *Mask) {
  if (any_of(Operands, isVector))
    return Widener(B, Payload, Lanes, Mask).emit(to_vector<3>(Operands));
  if (!isVector(Mask))
    return Widener(B, Payload, 0, Mask).emit(to_vector<3>(Operands));
  // All active lanes compute the same value.
  Value *AnyActive = B.CreateOrReduce(Mask);
  return B.CreateVectorSplat(
      Lanes, Widener(B, Payload, 0, AnyActive).emit(to_vector<3>(Operands)));
}

} // namespace isochron
