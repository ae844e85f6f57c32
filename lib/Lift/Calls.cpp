#include "Calls.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

bool lift::isIgnorable(const CallBase &Call) {
  return isa<AssumeInst, NoAliasScopeDeclInst, PseudoProbeInst>(Call) ||
         Call.isLifetimeStartOrEnd() ||
         is_contained({Intrinsic::prefetch, Intrinsic::stacksave,
                       Intrinsic::stackrestore},
                      Call.getIntrinsicID());
}

static std::optional<ErrnoValues> lookUpLibm(StringRef Name) {
  return StringSwitch<std::optional<ErrnoValues>>(Name)
#define LIBM(Function, Arguments, Values) .Case(#Function, Values)
#include "Libm.def"
      .Default(std::nullopt);
}

std::optional<ErrnoValues> lift::classifyCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !isa<CallInst>(Call) || Call.hasOperandBundles() ||
      Call.isStrictFP() || Call.isConvergent() || !Call.willReturn() ||
      any_of(Call.args(), [](const Use &U) {
        return U->getType()->isPointerTy() || U->getType()->isMetadataTy();
      }))
    return std::nullopt;
  if (Callee->isIntrinsic())
    return Callee->isSpeculatable() && Call.doesNotAccessMemory()
               ? std::optional(NoErrno)
               : std::nullopt;

  if (!Callee->isDeclaration() || Call.isNoBuiltin() ||
      !Call.getType()->isFloatingPointTy())
    return std::nullopt;
  StringRef Name = Callee->getName();
  if (Call.getType()->isFloatTy() && !Name.consume_back("f"))
    return std::nullopt;
  std::optional<ErrnoValues> Values = lookUpLibm(Name);
  if (Values && Call.doesNotAccessMemory())
    return NoErrno;
  return Call.onlyWritesMemory() ? Values : std::nullopt;
}

FunctionCallee lift::declareIn(Module &M, const Function &Callee) {
  return M.getOrInsertFunction(Callee.getName(), Callee.getFunctionType(),
                               Callee.getAttributes());
}

ErrnoValues lift::errnoValuesOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call ? classifyCall(*Call).value_or(NoErrno) : NoErrno;
}

ErrnoValues lift::errnoValuesOf(const Function &F) {
  unsigned Possible = NoErrno;
  for (const Instruction &I : instructions(F))
    Possible |= errnoValuesOf(I);
  return static_cast<ErrnoValues>(Possible);
}
