#include "isochron/Lift/RoundedTest.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace isochron {

constexpr unsigned MaxSteps = 16;

bool isLibraryRoot(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() && !Call->isNoBuiltin() &&
         Callee->getName() == (I.getType()->isFloatTy() ? "sqrtf" : "sqrt") &&
         Call->arg_size() == 1 &&
         Call->getArgOperand(0)->getType() == I.getType();
}

void makeRootPure(Instruction &I) {
  auto &Call = cast<CallInst>(I);
  Call.setCalledFunction(Intrinsic::getOrInsertDeclaration(
      I.getModule(), Intrinsic::sqrt, I.getType()));
  Call.setAttributes({});
  Call.setMetadata(LLVMContext::MD_tbaa, nullptr);
}

static bool isProduct(const Instruction &I) {
  return I.getOpcode() == Instruction::FMul ||
         match(&I, m_Intrinsic<Intrinsic::fmuladd>()) ||
         match(&I, m_Intrinsic<Intrinsic::fma>());
}

/// Whether \p I is monotone in the operand \p Position.
static bool keepsOrder(const Instruction &I, unsigned Position) {
  return isProduct(I) || isLibraryRoot(I) || match(&I, m_Sqrt(m_Value())) ||
         is_contained({Instruction::FAdd, Instruction::FSub}, I.getOpcode()) ||
         isa<FPExtInst, FPTruncInst, UnaryOperator>(I) ||
         (I.getOpcode() == Instruction::FDiv && Position == 0);
}

/// Flags that loosen the rounding would let a copy give another result.
static bool isStrict(const Instruction &I) {
  return I.getOperand(0)->getType()->isIEEELikeFPTy() &&
         !(isa<FPMathOperator>(I) && I.getFastMathFlags().any());
}

namespace {

struct ChainReader {
  SmallVector<unsigned, 2> findVarying(Instruction &I) const;
  Value *stripScale(Value *V);
  /// What \p I is a monotone function of, or null.
  Value *stepDown(Instruction &I);

  function_ref<bool(Value *)> IsInvariant;
  RoundedTest Result;
  /// From the comparison down.
  SmallVector<Instruction *> Steps;
};

} // namespace

SmallVector<unsigned, 2> ChainReader::findVarying(Instruction &I) const {
  SmallVector<unsigned, 2> Positions;
  for (Use &U : I.operands())
    if (!IsInvariant(U))
      Positions.push_back(U.getOperandNo());
  return Positions;
}

Value *ChainReader::stripScale(Value *V) {
  auto *I = dyn_cast<BinaryOperator>(V);
  if (!I || !isStrict(*I) ||
      !is_contained({Instruction::FMul, Instruction::FDiv}, I->getOpcode()))
    return V;
  SmallVector<unsigned, 2> Varying = findVarying(*I);
  if (Varying.size() != 1 || !keepsOrder(*I, Varying[0]))
    return V;
  Steps.push_back(I);
  return I->getOperand(Varying[0]);
}

Value *ChainReader::stepDown(Instruction &I) {
  if (!isa<CallInst, BinaryOperator, UnaryInstruction>(I) || !isStrict(I))
    return nullptr;
  Steps.push_back(&I);
  SmallVector<unsigned, 2> Varying = findVarying(I);
  if (Varying.size() == 1 && keepsOrder(I, Varying[0]))
    return I.getOperand(Varying[0]);
  Value *Folded = I.getOperand(0);
  if (isProduct(I) && Varying == SmallVector<unsigned, 2>{0, 1}) {
    if (Folded != I.getOperand(1) &&
        (Folded = stripScale(Folded)) != stripScale(I.getOperand(1)))
      return nullptr;
  } else if (!match(&I, m_FAbs(m_Value()))) {
    return nullptr;
  }
  return std::exchange(Result.Pivot, cast<Instruction>(Folded)) ? nullptr
                                                                : Folded;
}

std::optional<RoundedTest>
readRoundedTest(FCmpInst &Compare, function_ref<bool(Value *)> IsInvariant) {
  ChainReader Reader{IsInvariant, {&Compare}, {&Compare}};
  RoundedTest &Result = Reader.Result;
  if (Compare.isCommutative() || !isStrict(Compare))
    return std::nullopt;
  SmallVector<unsigned, 2> Varying = Reader.findVarying(Compare);
  if (Varying.size() != 1)
    return std::nullopt;
  Value *V = Result.Tested = cast<Instruction>(Compare.getOperand(Varying[0]));
  while (!isa<SIToFPInst, UIToFPInst>(V)) {
    V = Reader.stepDown(*cast<Instruction>(V));
    if (!V || IsInvariant(V) || Reader.Steps.size() > MaxSteps)
      return std::nullopt;
  }
  if (!Result.Pivot)
    return std::nullopt;
  Result.Conversion = cast<CastInst>(V);
  Result.Steps.insert_range(reverse(Reader.Steps));
  return Result;
}

} // namespace isochron
