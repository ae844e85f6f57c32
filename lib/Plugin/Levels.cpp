#include "isochron/Plugin/Levels.h"
#include "isochron/Lift/VectorCalls.h"
#include "isochron/Runtime/Processor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace isochron {

constexpr Level Levels[] = {{"x86-64-v3", runtime::Avx2Level},
                            {"x86-64-v4", runtime::Avx512Level}};

static SmallVector<StringRef> featuresOf(StringRef Processor) {
  SmallVector<StringRef> Features;
  if (X86::parseArchX86(Processor) != X86::CK_None)
    X86::getFeaturesForCPU(Processor, Features);
  return Features;
}

/// Each starts with a plus or a minus.
static SmallVector<StringRef> switchesOf(const Function &F) {
  SmallVector<StringRef> Switches;
  SplitString(F.getFnAttribute("target-features").getValueAsString(), Switches,
              ",");
  return Switches;
}

static bool hasAvx2(const Function &F) {
  StringMap<bool> Features;
  for (StringRef Name :
       featuresOf(F.getFnAttribute("target-cpu").getValueAsString()))
    Features[Name] = true;
  for (StringRef Switch : switchesOf(F))
    if (Switch.consume_front("+")) {
      Features[Switch] = true;
      X86::updateImpliedFeatures(Switch, true, Features);
    }
  return Features.lookup("avx2");
}

static bool switchesOffANeededFeature(const Function &F) {
  SmallVector<StringRef> Needed = featuresOf(ArrayRef(Levels).back().Name);
  Needed.push_back("vzeroupper");
  return any_of(switchesOf(F), [&](StringRef Switch) {
    return Switch.consume_front("-") && is_contained(Needed, Switch);
  });
}

ArrayRef<Level> widerLevels(const Function &Host, const Options &Opts) {
  if (!Opts.Dispatch.value_or(!Opts.Force) || Opts.Target == TargetKind::Gpu ||
      Opts.VectorBits || Opts.VectorRegisters || Host.hasOptSize() ||
      Host.getParent()->getTargetTriple().getArch() != Triple::x86_64 ||
      Host.getFnAttribute("prefer-vector-width").getValueAsString() == "128" ||
      hasAvx2(Host) || switchesOffANeededFeature(Host))
    return {};
  return ArrayRef(Levels).drop_back(Opts.SavesCompileTime && !Opts.Dispatch);
}

void raiseTo(const Level &L, Function &F) {
  auto Switches = to_vector_of<std::string>(switchesOf(F));
  for (StringRef Name : featuresOf(L.Name))
    Switches.push_back(("+" + Name).str());
  F.addFnAttr("target-features", join(Switches, ","));
  F.addFnAttr("tune-cpu", L.Name);
}

bool dependsOnLevel(const Instruction &Payload) {
  // Estimates of reciprocals differ between levels, and so would regroupings.
  return isa<FPMathOperator>(Payload) &&
         (Payload.hasAllowReassoc() || Payload.hasAllowReciprocal() ||
          Payload.hasApproxFunc());
}

static void splitMultiplyAdd(IntrinsicInst &Call) {
  IRBuilder<> B(&Call);
  B.setFastMathFlags(Call.getFastMathFlags());
  Call.replaceAllUsesWith(
      B.CreateFAdd(B.CreateFMul(Call.getArgOperand(0), Call.getArgOperand(1)),
                   Call.getArgOperand(2)));
  Call.eraseFromParent();
}

/// The back end turns some divisions and powers into multiplications.
static bool mayEndInProduct(const Instruction &I) {
  Type *Element = I.getType()->getScalarType();
  if (!Element->isFloatTy() && !Element->isDoubleTy())
    return false;
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return Call->doesNotAccessMemory() && !hasExactVectorForm(*Call);
  return I.getOpcode() == Instruction::FMul ||
         I.getOpcode() == Instruction::FDiv;
}

void forbidFusion(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && Call->getIntrinsicID() == Intrinsic::fmuladd)
      splitMultiplyAdd(*Call);
  // Clearing `contract` flags would not do: under -ffp-contract=fast the back
  // end fuses whatever it can see. A fence costs no instruction.
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!mayEndInProduct(I))
      continue;
    Value *Fence =
        IRBuilder<>(I.getNextNode()).CreateArithmeticFence(&I, I.getType());
    I.replaceUsesWithIf(Fence, [&](Use &U) { return U.getUser() != Fence; });
  }
}

} // namespace isochron
