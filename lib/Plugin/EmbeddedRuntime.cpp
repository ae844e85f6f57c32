#include "isochron/Plugin/EmbeddedRuntime.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace isochron {

alignas(4) static const unsigned char Bitcode[] = {
#include "RuntimeBitcode.inc"
};

/// Defines \p F as assembly code whose $0 is the only argument.
static void defineAs(Function &F, StringRef Assembly, StringRef Constraints) {
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  auto *Type = FunctionType::get(B.getVoidTy(), B.getPtrTy(), false);
  B.CreateCall(
      InlineAsm::get(Type, Assembly, Constraints, /*hasSideEffects=*/true),
      F.getArg(0));
  B.CreateRet(B.getInt32(0));
}

/// These two are all that the runtime would need libm for.
static void defineFloatingPointModes(Module &Runtime) {
  Function &Get = *Runtime.getFunction("fegetmode");
  Function &Set = *Runtime.getFunction("fesetmode");
  if (Runtime.getTargetTriple().isX86()) {
    defineAs(Get, "stmxcsr ($0); fnstcw 4($0)", "r,~{memory}");
    defineAs(Set, "ldmxcsr ($0); fldcw 4($0)", "r,~{memory}");
  } else if (Runtime.getTargetTriple().isAArch64()) {
    defineAs(Get, "mrs x9, fpcr\nstr x9, [$0]", "r,~{x9},~{memory}");
    defineAs(Set, "ldr x9, [$0]\nmsr fpcr, x9", "r,~{x9},~{memory}");
  }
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
