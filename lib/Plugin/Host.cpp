#include "isochron/Plugin/Host.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace isochron {

Expected<Options> applyAnnotations(Options Base, const Function &Host) {
  // An entry of llvm.global.annotations starts with a function and its text.
  for (const User *Entry : Host.users()) {
    StringRef Text;
    if (!isa<ConstantStruct>(Entry) || Entry->getNumOperands() < 2 ||
        Entry->getOperand(0) != &Host)
      continue;
    const auto *String = dyn_cast<GlobalVariable>(Entry->getOperand(1));
    if (!String || String->getSection() != "llvm.metadata" ||
        !getConstantStringInfo(String, Text) ||
        !Text.consume_front("isochron:"))
      continue;
    if (Error Failure = applySettings(Base, Text).moveInto(Base))
      return Failure;
  }
  return Base;
}

static unsigned vectorBits(const TargetTransformInfo &TTI) {
  return TTI.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector);
}

static bool isSanitized(const Function &F) {
  return any_of(ArrayRef{Attribute::SanitizeAddress,
                         Attribute::SanitizeHWAddress,
                         Attribute::SanitizeMemory, Attribute::SanitizeMemTag,
                         Attribute::SanitizeNumericalStability,
                         Attribute::SanitizeRealtime, Attribute::SanitizeThread,
                         Attribute::SanitizeType},
                [&](Attribute::AttrKind K) { return F.hasFnAttribute(K); });
}

StringRef findObstacle(Function &Host, FunctionAnalysisManager &FAM) {
  const Triple &Target = Host.getParent()->getTargetTriple();
  if (Host.hasOptNone())
    return "the function is marked optnone";
  if (Host.hasMinSize())
    return "the function is optimised for size";
  if (isSanitized(Host))
    return "the function is built with a sanitizer";
  if (Host.hasFnAttribute(Attribute::StrictFP))
    return "the function may use the floating-point environment";
  if (Host.getDataLayout().getPointerSizeInBits() != 64 ||
      Host.getDataLayout().getIndexSizeInBits(0) != 64)
    return "the target's pointers are not 64 bits wide";
  if (Target.getOS() != Triple::UnknownOS &&
      (!Target.isOSLinux() || Target.isAndroid()))
    return "the target's system is not Linux";
  if (Host.hasFnAttribute("no-builtins"))
    return "the C library may be missing (-ffreestanding or -fno-builtin)";
  if (Host.hasFnAttribute(Attribute::NoImplicitFloat) ||
      (Target.getArch() != Triple::UnknownArch &&
       vectorBits(FAM.getResult<TargetIRAnalysis>(Host)) < 128))
    return "the function may use no vector registers";
  return "";
}

static bool isInherited(Attribute A) {
  if (!A.isStringAttribute())
    return is_contained({Attribute::NoRedZone, Attribute::NullPointerIsValid,
                         Attribute::ShadowCallStack,
                         Attribute::SpeculativeLoadHardening,
                         Attribute::StackProtect, Attribute::StackProtectReq,
                         Attribute::StackProtectStrong, Attribute::UWTable,
                         Attribute::VScaleRange},
                        A.getKindAsEnum());
  static constexpr StringLiteral Parts[] = {
      "-fp-math",     "branch-",     "frame-pointer",
      "no-builtin-",  "no-trapping", "prefer-vector-width",
      "probe-stack",  "ptrauth-",    "reciprocal-estimates",
      "sign-return-", "stack-pro",   "stackrealign",
      "target-",      "tune-cpu"};
  return any_of(Parts, [&](StringRef Part) {
    return A.getKindAsString().contains(Part);
  });
}

static bool hasFusedMultiplyAdd(const TargetTransformInfo &TTI,
                                LLVMContext &Context) {
  constexpr auto Kind = TargetTransformInfo::TCK_RecipThroughput;
  Type *Pair = FixedVectorType::get(Type::getDoubleTy(Context), 2);
  return TTI.getIntrinsicInstrCost({Intrinsic::fma, Pair, {Pair, Pair, Pair}},
                                   Kind) <=
         TTI.getArithmeticInstrCost(Instruction::FMul, Pair, Kind) +
             TTI.getArithmeticInstrCost(Instruction::FAdd, Pair, Kind);
}

static Machine describe(const TargetTransformInfo &TTI, LLVMContext &Context) {
  Machine M;
  if (vectorBits(TTI) < M.VectorBits)
    return M;
  M.VectorBits = vectorBits(TTI);
  M.VectorRegisters =
      TTI.getNumberOfRegisters(TTI.getRegisterClassForType(/*Vector=*/true));
  M.HasFusedMultiplyAdd = hasFusedMultiplyAdd(TTI, Context);
  for (unsigned Bits : {64, 32, 16, 8}) {
    Type *Vector = FixedVectorType::get(Type::getIntNTy(Context, Bits),
                                        M.VectorBits / Bits);
    if (TTI.isLegalMaskedLoad(Vector, Align(Bits / 8), 0) &&
        TTI.isLegalMaskedStore(Vector, Align(Bits / 8), 0))
      M.MinMaskedBits = Bits;
  }
  // LLVM reports one pair of cache sizes for all of x86, and none for most
  // other targets. Cores with 512-bit vectors mostly have a megabyte.
  if (M.VectorBits >= 512)
    M.L2Bytes = 1 << 20;
  M.LineBytes = std::max<int64_t>(M.LineBytes, TTI.getCacheLineSize());
  return M;
}

Machine inheritTarget(Function &Generated, const Function &Host,
                      FunctionAnalysisManager &FAM, const Options &Opts,
                      const Level *Raised) {
  for (Attribute A : Host.getAttributes().getFnAttrs())
    if (isInherited(A))
      Generated.addFnAttr(A);
  if (Raised)
    raiseTo(*Raised, Generated);
  // A processor's taste for narrow vectors is about short loops; the user's
  // own -mprefer-vector-width stands.
  if (Opts.VectorBits || !Host.hasFnAttribute("prefer-vector-width"))
    Generated.addFnAttr(
        "prefer-vector-width",
        std::to_string(Opts.VectorBits ? Opts.VectorBits : 512));

  Machine M = describe(FAM.getResult<TargetIRAnalysis>(Generated),
                       Generated.getContext());
  FAM.clear(Generated, Generated.getName());
  auto Override = [](auto &Field, unsigned Value) {
    if (Value)
      Field = Value;
  };
  Override(M.VectorBits, Opts.VectorBits);
  Override(M.VectorRegisters, Opts.VectorRegisters);
  Override(M.L1Bytes, Opts.L1Bytes);
  Override(M.L2Bytes, Opts.L2Bytes);
  M.MeasuresCaches = !Opts.L1Bytes && !Opts.L2Bytes;
  Generated.addFnAttr("min-legal-vector-width", std::to_string(M.VectorBits));
  return M;
}

void dropStaleAttributes(Function &Host) {
  for (Attribute::AttrKind Kind : {Attribute::Memory, Attribute::NoFree,
                                   Attribute::NoSync, Attribute::Speculatable})
    Host.removeFnAttr(Kind);
}

} // namespace isochron
