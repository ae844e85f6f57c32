#include "NestSite.h"
#include "isochron/CodeGen/NestEmitter.h"
#include "isochron/Lift/Branches.h"
#include "isochron/Plugin/GeneratedCode.h"
#include "isochron/Plugin/Host.h"
#include "isochron/Support/Refusal.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"

using namespace isochron;
using namespace llvm;

void NestSite::show(Printed What, StringRef Title,
                    function_ref<void()> Print) const {
  if (!Opts.prints(What))
    return;
  errs() << "isochron: " << Title << " of a nest in " << Host.getName();
  if (Location)
    errs() << ", line " << Location.getLine();
  errs() << "\n";
  Print();
}

void NestSite::emitTrace(IRBuilderBase &B, const Twine &Event) const {
  if (!Opts.Trace)
    return;
  constexpr int StandardError = 2;
  std::string Line = formatv("isochron: {0} {1}:{2}\n", Event, Host.getName(),
                             Location ? Location.getLine() : 0);
  FunctionCallee Write = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      "write", B.getInt64Ty(), B.getInt32Ty(), B.getPtrTy(), B.getInt64Ty());
  B.CreateCall(Write, {B.getInt32(StandardError), B.CreateGlobalString(Line),
                       B.getInt64(Line.size())});
}

bool NestSite::isAlwaysTooSmall(const Plan &P) const {
  const Model &M = Nest.model();
  std::unique_ptr<Module> Trial = makeSideModule(*Host.getParent());
  IRBuilder<> B(Host.getContext());
  SmallVector<Type *> Types(M.numParameters(), B.getInt64Ty());
  Function *F = Function::Create(FunctionType::get(B.getVoidTy(), Types, false),
                                 GlobalValue::ExternalLinkage, "", *Trial);
  B.SetInsertPoint(BasicBlock::Create(Host.getContext(), "", F));
  return emitSizeTest(B, M, P, argumentsOf(*F)) == B.getFalse();
}

Error NestSite::verify(const Module &Code) const {
  std::string Fault;
  raw_string_ostream OS(Fault);
  if (verifyModule(Code, &OS))
    return refuse("internal error, the generated code is invalid: " +
                  StringRef(Fault).split('\n').first);
  // Callees are found by name when the code is linked, long after this.
  for (const Function &F : Code) {
    const GlobalValue *Own = Host.getParent()->getNamedValue(F.getName());
    if (F.isDeclaration() && Own && !Own->isDeclarationForLinker() &&
        Own->isDiscardableIfUnused())
      return refuse("it calls " + F.getName() + ", which is local");
  }
  return Error::success();
}

void NestSite::divertTo(Function *Generated, const Plan &P) const {
  Nest.divert(
      [&](IRBuilderBase &B, ArrayRef<Value *> LiveIns, BasicBlock *Original) {
        // A small run feels every spill around the call; a large one does not.
        MDNode *Seldom = MDBuilder(B.getContext()).createBranchWeights(1, 15);
        if (Location)
          B.SetCurrentDebugLocation(Location);
        if (Opts.Trace) {
          IRBuilderBase::InsertPointGuard Resume(B);
          B.SetInsertPoint(BasicBlock::Create(Host.getContext(), "", &Host));
          emitTrace(B, "skipped");
          Original = B.CreateBr(Original)->getParent();
        }
        if (!Opts.Force) {
          auto Parameters = Nest.emitParameters(B, LiveIns, Original);
          continueIf(B, emitSizeTest(B, Nest.model(), P, Parameters), Original,
                     Seldom);
        }
        continueIf(B, B.CreateCall(Generated, LiveIns), Original, Seldom);
        emitTrace(B, "ran");
      });
  dropStaleAttributes(Host);
}
