#include "isochron/Plugin/Phases.h"
#include "CpuCode.h"
#include "isochron/Check/Checker.h"
#include "isochron/CodeGen/GpuEmitter.h"
#include "isochron/Dependence/InPlace.h"
#include "isochron/Dependence/Listing.h"
#include "isochron/Dependence/PartialResults.h"
#include "isochron/Dependence/PivotBlocks.h"
#include "isochron/Dependence/Splitting.h"
#include "isochron/Dependence/Storage.h"
#include "isochron/Lift/Branches.h"
#include "isochron/Mapping/Mapper.h"
#include "isochron/Model/Channels.h"
#include "isochron/Model/Printer.h"
#include "isochron/Model/Unroll.h"
#include "isochron/Model/Untile.h"
#include "isochron/Plugin/Host.h"
#include "isochron/Plugin/NestReport.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/TimeProfiler.h"
#include <list>

using namespace llvm;

namespace isochron {

char TooSmall::ID;

/// Runs \p Phase under its name in -ftime-trace.
template <typename Callable> static auto timed(StringRef Name, Callable Phase) {
  TimeTraceScope Scope(Name);
  return Phase();
}

static Error check(const Model &M, ArrayRef<Dependence> Deps,
                   const PlanNode &Root) {
  if (Error Failure = checkPlan(M, Deps, Root))
    return refuse("the checker did not accept the new order: " +
                  toString(std::move(Failure)));
  return Error::success();
}

static void undoTiling(Model &M, const Options &Opts) {
  std::optional<UntiledModel> Untiled = untile(M);
  if (!Untiled)
    return;
  std::optional<std::vector<Dependence>> Deps =
      expectedToOptional(computeDependences(M, Opts.ExactOperations));
  if (Deps && !errorToBool(checkTimes(M, *Deps, Untiled->Times)))
    M = std::move(Untiled->M);
}

static void reshape(CpuCode &Code, const Options &Opts) {
  Model &M = Code.M;
  // Folding gives arrays other rows.
  Code.HasJoinedChannels = !Code.Folded && joinChannels(M);
  unrollShortLoops(M);
  keepPartialResults(M);
  privatiseStorage(M);
  undoTiling(M, Opts);
  if (Opts.Target != TargetKind::Gpu && !givesTimeRows(Opts.Scheduler))
    blockPivots(M);
  accumulateInPlace(M);
}

static Error analyse(CpuCode &Code, const Options &Opts) {
  auto Compute = [&] {
    return computeDependences(Code.M, Opts.ExactOperations).moveInto(Code.Deps);
  };
  if (Error Failure = Compute())
    return Failure;
  return splitAtPivots(Code.M, Code.Deps) ? Compute() : Error::success();
}

/// The phases from a model to its plan.
static Error plan(CpuCode &Code, const NestSite &Site) {
  timed("Isochron storage", [&] { reshape(Code, Site.Opts); });
  Site.show(Printed::Model, "model", [&] { print(errs(), Code.M); });

  if (Error Failure = timed("Isochron dependences",
                            [&] { return analyse(Code, Site.Opts); }))
    return Failure;
  Site.show(Printed::Dependences, "dependences",
            [&] { print(errs(), Code.Deps); });

  if (Error Failure = timed("Isochron mapping", [&] { return Code.map(); }))
    return Failure;
  Site.show(Printed::Plan, "plan",
            [&] { print(errs(), Code.M, Code.Chosen.Root); });
  return Error::success();
}

static Function *declareEntry(const LiftedNest &Nest, Module &Code) {
  Type *Ran = Type::getInt1Ty(Code.getContext());
  Function *Entry =
      Function::Create(FunctionType::get(Ran, Nest.liveInTypes(), false),
                       GlobalValue::ExternalLinkage, "nest", Code);
  Entry->setDoesNotThrow();
  return Entry;
}

namespace {

/// Makes one function of a nest, which tests the guards and then tries the
/// folded cases, the GPU and the processor in turn.
class NestCompiler {
public:
  explicit NestCompiler(const NestSite &Site)
      : Site(Site), Opts(Site.Opts),
        Code(makeSideModule(*Site.Host.getParent())),
        Entry(declareEntry(Site.Nest, *Code)),
        Target(inheritTarget(*Entry, Site.Host, Site.FAM, Opts)),
        Whole(Site, Target) {}

  Error run(GeneratedCode &Output);
  /// What the new code does, for a remark.
  std::string describe() const;
  /// The report's HTML for as far as run() came, which \p HasSucceeded or not.
  std::string explain(bool HasSucceeded) const;

private:
  void fold();
  void planCases();
  ArrayRef<double> hostCycles() const;
  Error mapOffload();
  void stayOnCpuAfter(Error Refusal);
  Error requireGain() const;
  Error emit();
  Error tryCasesFirst(IRBuilderBase &B, const Bindings &Values,
                      BasicBlock *Bail);
  Error tryDeviceFirst(IRBuilderBase &B, const Bindings &Values);
  BasicBlock *newBlock(StringRef Name) const {
    return BasicBlock::Create(Entry->getContext(), Name, Entry);
  }

  const NestSite &Site;
  const Options &Opts;
  std::unique_ptr<Module> Code;
  Function *Entry;
  Machine Target;
  CpuCode Whole;
  std::vector<FoldedModel> FoldedModels;
  /// One for each of those that is kept.
  std::list<CpuCode> Cases;
  std::optional<GpuPlan> Offload;
  std::string WhyNotFolded, WhyOnCpu;
};

} // namespace

Error NestCompiler::run(GeneratedCode &Output) {
  timed("Isochron folding", [&] { fold(); });
  if (Error Failure = plan(Whole, Site))
    return Failure;
  planCases();
  if (Opts.Target == TargetKind::Gpu)
    timed("Isochron GPU mapping", [&] { stayOnCpuAfter(mapOffload()); });
  bool IsTooSmall = !Opts.Force && Site.isAlwaysTooSmall(Whole.Chosen);
  if (IsTooSmall || widerLevels(Site.Host, Opts).empty())
    if (Error Failure = requireGain())
      return Failure;
  if (IsTooSmall)
    return make_error<TooSmall>();

  if (Error Failure = timed("Isochron check", [&] {
        return check(Whole.M, Whole.Deps, Whole.Chosen.Root);
      }))
    return Failure;
  if (Error Failure = timed("Isochron emission", [&] { return emit(); }))
    return Failure;
  Site.show(Printed::IR, "IR", [&] { errs() << *Code; });
  if (Error Failure =
          timed("Isochron verifier", [&] { return Site.verify(*Code); }))
    return Failure;

  Site.divertTo(Output.adopt(std::move(Code), *Entry, Site.Host, Site.Location),
                Whole.Chosen);
  return Error::success();
}

void NestCompiler::fold() {
  // Shorter rows leave most lanes empty, and negative strides are rare.
  constexpr int64_t LeastLength = 32;
  if (Error Failure = Site.Nest.fold({Opts.Force ? 1 : LeastLength, Opts.Force})
                          .moveInto(FoldedModels))
    WhyNotFolded = "; " + toString(std::move(Failure));
}

/// Keeps the cases that have a correct plan and may gain by it.
void NestCompiler::planCases() {
  for (FoldedModel &Case : FoldedModels) {
    CpuCode &Part = Cases.emplace_back(Site, Target, &Case);
    Error Failure = plan(Part, Site);
    if (!Failure)
      Failure = check(Part.M, Part.Deps, Part.Chosen.Root);
    bool IsRight = !Failure;
    if (!IsRight)
      WhyNotFolded = "; no version for " + describeCase(Case) + ": " +
                     toString(std::move(Failure));
    if (!IsRight || !Part.mayImproveOn(Whole))
      Cases.pop_back();
    else if (!Whole.isWanted())
      Whole.Chosen.BreakEvenCycles =
          std::min(Whole.Chosen.BreakEvenCycles, Part.Chosen.BreakEvenCycles);
  }
}

/// What an instance of each statement costs if the GPU does not run it.
ArrayRef<double> NestCompiler::hostCycles() const {
  return Whole.isWanted() ? Whole.Chosen.PlannedCycles
                          : Whole.Chosen.OriginalCycles;
}

Error NestCompiler::mapOffload() {
  if (Error Failure = mapToGpu(Whole.M, Whole.Deps, hostCycles(),
                               {Opts.Scheduler, Opts.UsePlacement})
                          .moveInto(Offload))
    return Failure;
  Site.show(Printed::Plan, "GPU plan",
            [&] { print(errs(), Offload->M, Offload->Root); });
  if (!Opts.Force && !Offload->IsProfitable)
    return refuse("the copies and launches would cost more than they save");
  return check(Offload->M, Offload->Deps, Offload->Root);
}

void NestCompiler::stayOnCpuAfter(Error Refusal) {
  if (!Refusal)
    return;
  Offload.reset();
  WhyOnCpu = "; it stays on the CPU: " + toString(std::move(Refusal));
}

Error NestCompiler::requireGain() const {
  if (Whole.exists() || Offload || !Cases.empty())
    return Error::success();
  return refuse("no order that was found is expected to be faster" +
                WhyNotFolded + WhyOnCpu);
}

Error NestCompiler::emit() {
  IRBuilder<> B(newBlock("guards"));
  auto *Bail = newBlock("bail");
  ReturnInst::Create(B.getContext(), B.getFalse(), Bail);
  Bindings Values = Site.Nest.emitGuards(B, argumentsOf(*Entry), Bail);
  if (Error Failure = tryCasesFirst(B, Values, Bail))
    return Failure;
  if (Offload)
    stayOnCpuAfter(tryDeviceFirst(B, Values));
  if (Error Failure = Whole.emit(B, Values, Bail))
    return Failure;
  return requireGain();
}

/// Leaves the builder where no case has run and the whole model holds.
Error NestCompiler::tryCasesFirst(IRBuilderBase &B, const Bindings &Values,
                                  BasicBlock *Bail) {
  BasicBlock *Distinct = nullptr;
  if (Values.RowsOverlap) {
    BasicBlock *Overlap = newBlock("overlap");
    B.CreateCondBr(Values.RowsOverlap, Overlap,
                   Distinct = newBlock("distinct"));
    B.SetInsertPoint(Overlap);
  }
  for (CpuCode &Case : Cases) {
    BasicBlock *Next = newBlock("otherwise");
    Bindings Own = Site.Nest.emitCase(B, *Case.Folded, Values, Next);
    if (!Opts.Force)
      continueIf(B, emitSizeTest(B, Case.M, Case.Chosen, Own.Parameters), Next);
    Site.emitTrace(B, "folded");
    if (Error Failure = Case.emit(B, Own, Next))
      return Failure;
    B.SetInsertPoint(Next);
  }
  Cases.remove_if([](const CpuCode &C) { return !C.exists(); });
  if (Distinct) {
    B.CreateBr(Bail);
    B.SetInsertPoint(Distinct);
  }
  return Error::success();
}

/// Has the entry function return at once if the device ran the nest.
Error NestCompiler::tryDeviceFirst(IRBuilderBase &B, const Bindings &Values) {
  Expected<Value *> Ran = emitOffload(B, Whole.M, *Offload, hostCycles(),
                                      Values, {Target, Opts.Force});
  if (!Ran)
    return Ran.takeError();
  BasicBlock *Done = newBlock("offloaded");
  ReturnInst::Create(B.getContext(), B.getTrue(), Done);
  continueIf(B, B.CreateNot(*Ran), Done);
  return Error::success();
}

std::string NestCompiler::describe() const {
  SmallVector<std::string> Parts;
  if (Offload)
    Parts.push_back("on the GPU, " + summarise(*Offload));
  else if (Whole.exists())
    Parts.push_back(Whole.describe());
  for (const CpuCode &Case : Cases)
    Parts.push_back("for " + describeCase(*Case.Folded) + ", " +
                    (Offload ? "on the CPU" : Case.describe()));
  return join(Parts, "; ") + (Offload ? "" : WhyNotFolded + WhyOnCpu);
}

std::string NestCompiler::explain(bool HasSucceeded) const {
  const Plan &Shown = Whole.describedPlan();
  if (Shown.Root.Statements.empty())
    return "";
  if (!HasSucceeded)
    return explainOrder(Whole.M, Whole.Deps, Shown.Root);
  std::string Html =
      Offload ? explainOrder(Offload->M, Offload->Deps, Offload->Root)
              : explainOrder(Whole.M, Whole.Deps, Shown.Root);
  Html +=
      explainGuards(Site.Nest, Opts.Force ? 0 : Whole.Chosen.BreakEvenCycles);
  if (Whole.exists() && !Offload)
    Html += explainLoops(Site.Nest, Whole.Deps, Shown, Target);
  for (const CpuCode &Case : Cases)
    Html += explainCase(*Case.Folded, Case.Deps, Case.describedPlan().Root);
  return Html;
}

Expected<std::string> transformNest(const Candidate &C,
                                    FunctionAnalysisManager &FAM,
                                    const Options &Opts, GeneratedCode &Output,
                                    std::string &Explanation) {
  Function &Host = *C.Headers.front()->getParent();
  std::unique_ptr<Module> Scratch = makeSideModule(*Host.getParent());
  Expected<LiftedNest> Nest =
      timed("Isochron lifting", [&] { return liftNest(C, FAM, *Scratch); });
  if (!Nest)
    return Nest.takeError();
  NestSite Site{*Nest, Host, C.Locations.front(), FAM, Opts};
  NestCompiler Compiler(Site);
  Error Failure = Compiler.run(Output);
  if (!Opts.ReportFolder.empty())
    Explanation = Compiler.explain(/*HasSucceeded=*/!Failure);
  if (Failure)
    return Failure;
  return Compiler.describe();
}

} // namespace isochron
