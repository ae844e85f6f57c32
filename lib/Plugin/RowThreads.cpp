#include "isochron/Plugin/RowThreads.h"
#include "isochron/Check/Checker.h"
#include "isochron/Lift/EntryValues.h"
#include "isochron/Lift/RowFunction.h"
#include "isochron/Plugin/Host.h"
#include "isochron/Runtime/Tiles.h"
#include "isochron/Support/Refusal.h"

#include "isochron/Lift/Branches.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace isochron {

/// Generated code misses LLVM's own pipeline, on which tight loops rely.
constexpr char Vectorisation[] =
    "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop(loop-idiom,indvars,loop-deletion),gvn,sccp,adce,simplifycfg,"
    "loop-mssa(licm),instcombine<no-verify-fixpoint>,loop-vectorize";
/// What a row that is worth cutting takes at least.
constexpr int64_t RowCycles = 250;
constexpr unsigned long TimeOperations = 1'000'000;

/// The original order of \p S, but with the outermost loop run backwards.
static isl::map reverseOutermost(const Statement &S, unsigned Depth) {
  isl::multi_aff Time = isl::multi_aff::zero(isl::manage(
      isl_space_add_dims(isl_space_from_domain(S.Domain.get_space().release()),
                         isl_dim_out, 2 * Depth + 1)));
  for (unsigned Level = 0; Level <= S.depth(); ++Level) {
    Time = Time.set_at(int(2 * Level),
                       AffineForm{{}, {}, S.Position[Level]}.on(S));
    if (Level == S.depth())
      break;
    isl::aff Iterator = AffineForm::iterator(Level, S.depth()).on(S);
    Time =
        Time.set_at(int(2 * Level + 1), Level == 0 ? Iterator.neg() : Iterator);
  }
  return isl::map::from_multi_aff(Time).intersect_domain(S.Domain);
}

/// A loop that may run in both directions carries no dependence.
static Error checkIndependence(const Model &M, const Options &Opts) {
  Expected<std::vector<Dependence>> Deps =
      computeDependences(M, Opts.ExactOperations);
  if (!Deps)
    return Deps.takeError();
  for (Dependence &D : *Deps)
    D.IsReorderable = false;
  unsigned Depth = 0;
  for (const Statement &S : M.Statements)
    Depth = std::max(Depth, S.depth());
  Budget Work(M.Ctx.get(), TimeOperations);
  std::vector<isl::map> Times;
  for (const Statement &S : M.Statements)
    Times.push_back(reverseOutermost(S, Depth));
  if (Error E = Work.check("ordering its statements"))
    return E;
  return checkTimes(M, *Deps, Times);
}

/// Takes the cycles and the rows after the live-ins, and returns whether it ran
/// them.
static Function *emitEntry(const LiftedNest &Nest, Function &Rows) {
  Module &Code = *Rows.getParent();
  IRBuilder<> B(Code.getContext());
  SmallVector<Type *> Types = Nest.liveInTypes();
  auto *FrameType = StructType::get(B.getContext(), Types);
  Types.append(2, B.getInt64Ty());
  Function *Entry =
      Function::Create(FunctionType::get(B.getInt1Ty(), Types, false),
                       GlobalValue::ExternalLinkage, "nest", Code);
  Entry->setDoesNotThrow();
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "guards", Entry));
  auto *Bail = BasicBlock::Create(B.getContext(), "bail", Entry);
  ReturnInst::Create(B.getContext(), B.getFalse(), Bail);

  SmallVector<Value *> LiveIns(make_pointer_range(Entry->args()));
  Value *Count = LiveIns.pop_back_val(), *Frame = B.CreateAlloca(FrameType);
  Value *Cycles = LiveIns.pop_back_val();
  Value *Threads =
      B.CreateCall(Code.getOrInsertFunction("isochron_count_row_threads",
                                            B.getInt64Ty(), B.getInt64Ty()),
                   Cycles);
  continueIf(B, B.CreateICmpSGT(Threads, B.getInt64(1)), Bail);
  Nest.emitGuards(B, LiveIns, Bail);
  for (auto [Field, LiveIn] : enumerate(LiveIns))
    B.CreateStore(LiveIn, B.CreateStructGEP(FrameType, Frame, Field));
  B.CreateCall(Code.getOrInsertFunction("isochron_run_rows", B.getVoidTy(),
                                        B.getPtrTy(), B.getPtrTy(),
                                        B.getInt64Ty(), B.getInt64Ty()),
               {&Rows, Frame, Count, Threads});
  B.CreateRet(B.getTrue());
  return Entry;
}

static void vectorise(Function &F, FunctionAnalysisManager &FAM) {
  FunctionPassManager Passes;
  cantFail(PassBuilder().parsePassPipeline(Passes, Vectorisation));
  Passes.run(F, FAM);
}

Error shareRows(const Candidate &C, FunctionAnalysisManager &FAM,
                const Options &Opts, GeneratedCode &Output,
                function_ref<void(Function &)> Tighten) {
  Function &Host = *C.Headers.front()->getParent();
  Loop &L = *FAM.getResult<LoopAnalysis>(Host).getLoopFor(C.Headers.front());
  std::unique_ptr<Module> Code = makeSideModule(*Host.getParent());
  Expected<Function *> Rows = makeRowFunction(L, FAM, *Code);
  if (!Rows)
    return Rows.takeError();
  std::unique_ptr<Module> Scratch = makeSideModule(*Host.getParent());
  Expected<LiftedNest> Nest = liftNest(C, FAM, *Scratch);
  if (!Nest)
    return Nest.takeError();
  if (Error E = checkIndependence(Nest->model(), Opts))
    return E;

  Function *Entry = emitEntry(*Nest, **Rows);
  for (Function *F : {Entry, *Rows})
    inheritTarget(*F, Host, FAM, Opts);
  Tighten(**Rows);
  vectorise(**Rows, FAM);
  FAM.clear(**Rows, (*Rows)->getName());
  if (verifyModule(*Code))
    return refuse("internal error, the generated code is invalid");

  Value *Count = cast<PHINode>(L.getHeader()->front())
                     .getIncomingValueForBlock(L.getLoopPredecessor());
  Function *Generated =
      Output.adopt(std::move(Code), *Entry, Host, C.Locations.front());
  Nest->divert([&](IRBuilderBase &B, ArrayRef<Value *> LiveIns,
                   BasicBlock *Original) {
    SmallVector<Value *> Arguments(LiveIns);
    Arguments.push_back(Opts.Force ? B.getInt64(runtime::Unlimited)
                                   : B.CreateMul(Count, B.getInt64(RowCycles)));
    Arguments.push_back(Count);
    continueIf(B, B.CreateCall(Generated, Arguments), Original);
  });
  dropStaleAttributes(Host);
  return Error::success();
}

} // namespace isochron
