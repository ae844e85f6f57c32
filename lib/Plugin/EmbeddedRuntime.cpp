#include "isochron/Plugin/EmbeddedRuntime.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace isochron {

alignas(4) static const unsigned char Bitcode[] = {
#include "RuntimeBitcode.inc"
};

/// Defines fegetmode and fesetmode, so that the runtime needs no
/// libm. Not with inline assembly, which flang cannot assemble.
static void defineFloatingPointModes(Module &Runtime) {
  const Triple &Target = Runtime.getTargetTriple();
  if (!Target.isX86() && !Target.isAArch64())
    return;
  LLVMContext &Context = Runtime.getContext();
  Function *Getter = Runtime.getFunction("fegetmode");
  Function *Setter = Runtime.getFunction("fesetmode");
  IRBuilder<> Get(BasicBlock::Create(Context, "", Getter));
  IRBuilder<> Set(BasicBlock::Create(Context, "", Setter));
  Value *To = Getter->getArg(0), *From = Setter->getArg(0);
  if (Target.isX86()) {
    // MXCSR, then the rounding mode of long double.
    Type *Word = Get.getInt32Ty();
    Get.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, To);
    Value *Rounding = Get.CreateIntrinsic(Intrinsic::get_rounding, {});
    Get.CreateStore(Rounding, Get.CreateConstGEP1_32(Word, To, 1));
    Rounding = Set.CreateLoad(Word, Set.CreateConstGEP1_32(Word, From, 1));
    Set.CreateIntrinsic(Intrinsic::set_rounding, Rounding);
    Set.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, From);
  } else {
    Get.CreateStore(Get.CreateIntrinsic(Intrinsic::aarch64_get_fpcr, {}), To);
    Set.CreateIntrinsic(Intrinsic::aarch64_set_fpcr,
                        Set.CreateLoad(Set.getInt64Ty(), From));
  }
  Get.CreateRet(Get.getInt32(0));
  Set.CreateRet(Set.getInt32(0));
}

/// The same for fegetexceptflag and fesetexceptflag, on all flags at once.
static void defineExceptionFlags(Module &Runtime) {
  const Triple &Target = Runtime.getTargetTriple();
  Function *Getter = Runtime.getFunction("fegetexceptflag");
  Function *Setter = Runtime.getFunction("fesetexceptflag");
  if (!Getter || (!Target.isX86() && !Target.isAArch64()))
    return;
  IRBuilder<> Get(BasicBlock::Create(Runtime.getContext(), "", Getter));
  IRBuilder<> Set(BasicBlock::Create(Runtime.getContext(), "", Setter));
  Value *To = Getter->getArg(0), *From = Setter->getArg(0);
  Type *Word = Get.getInt32Ty();
  Value *Flags = Set.CreateLoad(Word, From);
  if (Target.isX86()) {
    constexpr uint32_t FlagBits = 0x3f;
    Get.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, To);
    Get.CreateStore(Get.CreateAnd(Get.CreateLoad(Word, To), FlagBits), To);
    Value *Status = Set.CreateAlloca(Word);
    Set.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, Status);
    Value *Modes = Set.CreateAnd(Set.CreateLoad(Word, Status), ~FlagBits);
    Set.CreateStore(Set.CreateOr(Modes, Flags), Status);
    Set.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, Status);
  } else {
    Value *Status = Get.CreateIntrinsic(Intrinsic::aarch64_get_fpsr, {});
    Get.CreateStore(Get.CreateTrunc(Status, Word), To);
    Set.CreateIntrinsic(Intrinsic::aarch64_set_fpsr,
                        Set.CreateZExt(Flags, Set.getInt64Ty()));
  }
  Get.CreateRet(Get.getInt32(0));
  Set.CreateRet(Set.getInt32(0));
}

/// The attributes that \p M gives to any new function. Those of a host will not
/// do: one copy of the runtime serves hosts with different instruction sets.
static AttributeSet defaultAttributes(Module &M) {
  Function *Probe = Function::createWithDefaultAttr(
      FunctionType::get(Type::getVoidTy(M.getContext()), false),
      GlobalValue::ExternalLinkage, 0, "", &M);
  AttributeSet Result = Probe->getAttributes().getFnAttrs();
  Probe->eraseFromParent();
  return Result;
}

std::unique_ptr<Module> loadRuntime(Module &User) {
  StringRef Bytes(reinterpret_cast<const char *>(Bitcode), sizeof(Bitcode));
  std::unique_ptr<Module> Runtime = cantFail(
      parseBitcodeFile({Bytes, "isochron runtime"}, User.getContext()));
  Runtime->setTargetTriple(User.getTargetTriple());
  Runtime->setDataLayout(User.getDataLayout());
  while (!Runtime->named_metadata_empty())
    Runtime->eraseNamedMetadata(&*Runtime->named_metadata_begin());
  defineFloatingPointModes(*Runtime);
  defineExceptionFlags(*Runtime);

  AttrBuilder Defaults(User.getContext(), defaultAttributes(User));
  for (Function &F : *Runtime) {
    for (Attribute A : F.getAttributes().getFnAttrs())
      if (A.isStringAttribute())
        F.removeFnAttr(A.getKindAsString());
    if (!F.isDeclaration())
      F.addFnAttrs(Defaults);
  }
  for (GlobalValue &G : Runtime->global_values()) {
    if (G.isDeclaration() || G.getName().starts_with("isochron_"))
      continue;
    G.setLinkage(GlobalValue::InternalLinkage);
    if (auto *Object = dyn_cast<GlobalObject>(&G))
      Object->setComdat(nullptr);
  }
  return Runtime;
}

} // namespace isochron
