#include "isochron/Plugin/Phases.h"
#include "isochron/Check/Checker.h"
#include "isochron/CodeGen/GpuEmitter.h"
#include "isochron/Dependence/InPlace.h"
#include "isochron/Dependence/Listing.h"
#include "isochron/Dependence/PartialResults.h"
#include "isochron/Dependence/PivotBlocks.h"
#include "isochron/Dependence/Splitting.h"
#include "isochron/Dependence/Storage.h"
#include "isochron/Mapping/Mapper.h"
#include "isochron/Model/Printer.h"
#include "isochron/Model/Unroll.h"
#include "isochron/Model/Untile.h"
#include "isochron/Plugin/Dispatch.h"
#include "isochron/Plugin/Host.h"
#include "isochron/Plugin/NestReport.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"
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

static SmallVector<Value *> argumentsOf(Function &F) {
  return SmallVector<Value *>(make_pointer_range(F.args()));
}

namespace {

/// The phases that follow lifting, and what they hand on.
class NestCompiler {
public:
  NestCompiler(LiftedNest &Nest, Function &Host, DebugLoc Location,
               FunctionAnalysisManager &FAM, const Options &Opts)
      : Nest(Nest), M(Nest.model()), Host(Host), Location(std::move(Location)),
        FAM(FAM), Opts(Opts), Code(makeSideModule(*Host.getParent())) {
    Type *Ran = Type::getInt1Ty(Host.getContext());
    Entry = Function::Create(FunctionType::get(Ran, Nest.liveInTypes(), false),
                             GlobalValue::ExternalLinkage, "nest", *Code);
    Entry->setDoesNotThrow();
    Target = inheritTarget(*Entry, Host, FAM, Opts);
  }

  /// Compiles a folded model of the nest of \p Whole into the same function.
  NestCompiler(NestCompiler &Whole, FoldedModel &Case)
      : Nest(Whole.Nest), M(Case.M), Host(Whole.Host), Location(Whole.Location),
        FAM(Whole.FAM), Opts(Whole.Opts), Entry(Whole.Entry),
        Target(Whole.Target), Folded(&Case) {}

  Expected<std::string> run(GeneratedCode &Output) {
    timed("Isochron folding", [&] { fold(); });
    if (Error Failure = plan())
      return Failure;
    planCases();
    if (Opts.Target == TargetKind::Gpu)
      timed("Isochron GPU mapping", [&] { stayOnCpuAfter(mapOffload()); });
    bool IsTooSmall = !Opts.Force && isAlwaysTooSmall();
    if (IsTooSmall || widerLevels(Host, Opts).empty())
      if (Error Failure = requireGain())
        return Failure;
    if (IsTooSmall)
      return make_error<TooSmall>();

    if (Error Failure = timed("Isochron check",
                              [&] { return check(M, Deps, Chosen.Root); }))
      return Failure;
    if (Error Failure = timed("Isochron emission", [&] { return emit(); }))
      return Failure;
    show(Printed::IR, "IR", [&] { errs() << *Code; });
    if (Error Failure = timed("Isochron verifier", [&] { return verify(); }))
      return Failure;

    divertTo(Output.adopt(std::move(Code), *Entry, Host, Location));
    if (!Offload)
      return describeCpuCode() + WhyNotFolded + WhyOnCpu;
    std::string Summary = "on the GPU, " + summarise(*Offload);
    for (const NestCompiler &Case : Cases)
      Summary += "; for " + describeCase(*Case.Folded) + ", on the CPU";
    return Summary;
  }

  /// The report's HTML for as far as run() came, which \p HasSucceeded or not.
  std::string explain(bool HasSucceeded) const {
    const Plan &Shown = describedPlan();
    if (Shown.Root.Statements.empty())
      return "";
    if (!HasSucceeded)
      return explainOrder(M, Deps, Shown.Root);
    std::string Html =
        Offload ? explainOrder(Offload->M, Offload->Deps, Offload->Root)
                : explainOrder(M, Deps, Shown.Root);
    Html += explainGuards(Nest, Opts.Force ? 0 : Chosen.BreakEvenCycles);
    if (hasCpuCode() && !Offload)
      Html += explainLoops(Nest, Deps, Shown, Target);
    for (const NestCompiler &Case : Cases)
      Html += explainCase(*Case.Folded, Case.Deps, Case.describedPlan().Root);
    return Html;
  }

private:
  void show(Printed What, StringRef Title, function_ref<void()> Print) const {
    if (!Opts.prints(What))
      return;
    errs() << "isochron: " << Title << " of a nest in " << Host.getName();
    if (Location)
      errs() << ", line " << Location.getLine();
    errs() << "\n";
    Print();
  }

  Error plan() {
    timed("Isochron storage", [&] {
      unrollShortLoops(M);
      keepPartialResults(M);
      privatiseStorage(M);
      undoTiling();
      if (Opts.Target != TargetKind::Gpu && !givesTimeRows(Opts.Scheduler))
        blockPivots(M);
      accumulateInPlace(M);
    });
    show(Printed::Model, "model", [&] { print(errs(), M); });

    if (Error Failure =
            timed("Isochron dependences", [&] { return analyse(); }))
      return Failure;
    show(Printed::Dependences, "dependences", [&] { print(errs(), Deps); });

    if (Error Failure = timed("Isochron mapping",
                              [&] { return map(Target).moveInto(Chosen); }))
      return Failure;
    show(Printed::Plan, "plan", [&] { print(errs(), M, Chosen.Root); });
    return Error::success();
  }

  void undoTiling() {
    std::optional<UntiledModel> Untiled = untile(M);
    if (Untiled &&
        !errorToBool(
            computeDependences(M, Opts.ExactOperations).moveInto(Deps)) &&
        !errorToBool(checkTimes(M, Deps, Untiled->Times)))
      M = std::move(Untiled->M);
  }

  void fold() {
    // Shorter rows leave most lanes empty, and negative strides are rare.
    constexpr int64_t LeastLength = 32;
    if (Error Failure = Nest.fold({Opts.Force ? 1 : LeastLength, Opts.Force})
                            .moveInto(FoldedModels))
      WhyNotFolded = "; " + toString(std::move(Failure));
  }

  /// Keeps the cases that have a correct plan and may gain by it.
  void planCases() {
    for (FoldedModel &Case : FoldedModels) {
      NestCompiler &Part = Cases.emplace_back(*this, Case);
      Error Failure = Part.plan();
      if (!Failure)
        Failure = check(Part.M, Part.Deps, Part.Chosen.Root);
      bool IsRight = !Failure;
      if (!IsRight)
        WhyNotFolded = "; no version for " + describeCase(Case) + ": " +
                       toString(std::move(Failure));
      if (!IsRight || !Part.mayImproveOn(*this))
        Cases.pop_back();
      else if (!usesCpuPlan())
        Chosen.BreakEvenCycles =
            std::min(Chosen.BreakEvenCycles, Part.Chosen.BreakEvenCycles);
    }
  }

  bool mayImproveOn(const NestCompiler &Whole) const {
    auto Cycles = [](const NestCompiler &C) {
      return C.Chosen.PlannedCycles[findHottest(C.M, C.Chosen)];
    };
    // With a lag, the model of the whole nest holds as well.
    if (!Opts.Force && Folded->Lag && Whole.usesCpuPlan() &&
        Cycles(Whole) <= Cycles(*this))
      return false;
    return usesCpuPlan() || !widerLevels(Host, Opts).empty();
  }

  bool hasCpuCode() const { return usesCpuPlan() || !Emitted.Wide.empty(); }

  const Plan &describedPlan() const {
    return Emitted.HasBaseline || Emitted.Wide.empty()
               ? Chosen
               : Emitted.Wide.back().Chosen;
  }

  std::string describeCpuCode() const {
    SmallVector<std::string> Parts;
    if (hasCpuCode())
      Parts.push_back(summarise(M, describedPlan()) +
                      describeVersions(Emitted) + describeRungs());
    for (const NestCompiler &Case : Cases)
      Parts.push_back("for " + describeCase(*Case.Folded) + ", " +
                      Case.describeCpuCode());
    return join(Parts, "; ");
  }

  /// Whether the size test folds to false, whatever the parameters.
  bool isAlwaysTooSmall() const {
    std::unique_ptr<Module> Trial = makeSideModule(*Code);
    IRBuilder<> B(Host.getContext());
    SmallVector<Type *> Types(M.numParameters(), B.getInt64Ty());
    Function *F =
        Function::Create(FunctionType::get(B.getVoidTy(), Types, false),
                         GlobalValue::ExternalLinkage, "", *Trial);
    B.SetInsertPoint(BasicBlock::Create(Host.getContext(), "", F));
    return emitSizeTest(B, M, Chosen, argumentsOf(*F)) == B.getFalse();
  }

  Error analyse() {
    auto Compute = [&] {
      return computeDependences(M, Opts.ExactOperations).moveInto(Deps);
    };
    if (Error Failure = Compute())
      return Failure;
    return splitAtPivots(M, Deps) ? Compute() : Error::success();
  }

  /// Says where the method that was asked for gave way to another.
  std::string describeRungs() const {
    std::string Text;
    if (any_of(Deps, [](const Dependence &D) { return D.IsApproximate; }))
      Text += "; some dependences were approximated";
    if (Opts.Scheduler == SchedulerKind::Tvpi && Rows.ExactAttempts != 0)
      Text += "; rows left to the exact solver: " + utostr(Rows.ExactAttempts);
    return Text;
  }

  Expected<Plan> map(const Machine &To) {
    MappingOptions Mapping;
    Mapping.Target = To;
    Mapping.Scheduler = Opts.Scheduler;
    Mapping.UseThreads = Opts.Target == TargetKind::Multicore;
    Mapping.UsePlacement = Opts.UsePlacement;
    Mapping.IsOriginalScalar =
        (Folded && Folded->IsOriginalScalar) || Nest.dividesCounter();
    Mapping.Counts = &Rows;
    return mapToProcessor(M, Deps, Mapping);
  }

  /// As it stands, a single loop is the vectoriser's.
  bool isSingleLoop() const {
    return !Opts.Force && !Folded && Nest.isSingleLoop();
  }

  bool usesCpuPlan() const {
    return Opts.Force || (Chosen.IsProfitable && !isSingleLoop());
  }

  Error requireGain() const {
    if (hasCpuCode() || Offload || !Cases.empty())
      return Error::success();
    return refuse("no order that was found is expected to be faster" +
                  WhyNotFolded + WhyOnCpu);
  }

  /// What an instance of each statement costs if the GPU does not run it.
  ArrayRef<double> hostCycles() const {
    return usesCpuPlan() ? Chosen.PlannedCycles : Chosen.OriginalCycles;
  }

  Error mapOffload() {
    if (Error Failure =
            mapToGpu(M, Deps, hostCycles(), {Opts.Scheduler, Opts.UsePlacement})
                .moveInto(Offload))
      return Failure;
    show(Printed::Plan, "GPU plan",
         [&] { print(errs(), Offload->M, Offload->Root); });
    if (!Opts.Force && !Offload->IsProfitable)
      return refuse("the copies and launches would cost more than they save");
    return check(Offload->M, Offload->Deps, Offload->Root);
  }

  void stayOnCpuAfter(Error Refusal) {
    if (!Refusal)
      return;
    Offload.reset();
    WhyOnCpu = "; it stays on the CPU: " + toString(std::move(Refusal));
  }

  /// Has the entry function return at once if the device ran the nest.
  Error tryDeviceFirst(IRBuilderBase &B, const Bindings &Values) {
    Expected<Value *> Ran =
        emitOffload(B, M, *Offload, hostCycles(), Values, {Target, Opts.Force});
    if (!Ran)
      return Ran.takeError();
    auto *Done = BasicBlock::Create(Host.getContext(), "offloaded", Entry);
    ReturnInst::Create(Host.getContext(), B.getTrue(), Done);
    auto *OnCpu = BasicBlock::Create(Host.getContext(), "cpu", Entry);
    B.CreateCondBr(*Ran, Done, OnCpu);
    B.SetInsertPoint(OnCpu);
    return Error::success();
  }

  static Error check(const Model &M, ArrayRef<Dependence> Deps,
                     const PlanNode &Root) {
    if (Error Failure = checkPlan(M, Deps, Root))
      return refuse("the checker did not accept the new order: " +
                    toString(std::move(Failure)));
    return Error::success();
  }

  Error emit() {
    IRBuilder<> B(BasicBlock::Create(Host.getContext(), "guards", Entry));
    auto *Bail = BasicBlock::Create(Host.getContext(), "bail", Entry);
    ReturnInst::Create(Host.getContext(), B.getFalse(), Bail);
    Bindings Values = Nest.emitGuards(B, argumentsOf(*Entry), Bail);
    if (Error Failure = tryCasesFirst(B, Values, Bail))
      return Failure;
    if (Offload)
      stayOnCpuAfter(tryDeviceFirst(B, Values));
    if (Error Failure = emitCpuCode(B, Values, Bail))
      return Failure;
    return requireGain();
  }

  /// Leaves the builder where no case has run and the whole model holds.
  Error tryCasesFirst(IRBuilderBase &B, const Bindings &Values,
                      BasicBlock *Bail) {
    auto NewBlock = [&](StringRef Name) {
      return BasicBlock::Create(Host.getContext(), Name, Entry);
    };
    BasicBlock *Distinct = nullptr;
    if (Values.RowsOverlap) {
      BasicBlock *Overlap = NewBlock("overlap");
      B.CreateCondBr(Values.RowsOverlap, Overlap,
                     Distinct = NewBlock("distinct"));
      B.SetInsertPoint(Overlap);
    }
    for (NestCompiler &Case : Cases) {
      BasicBlock *Next = NewBlock("otherwise"), *Large = NewBlock("large");
      Bindings Own = Nest.emitCase(B, *Case.Folded, Values, Next);
      B.CreateCondBr(Opts.Force
                         ? B.getTrue()
                         : emitSizeTest(B, Case.M, Case.Chosen, Own.Parameters),
                     Large, Next);
      B.SetInsertPoint(Large);
      if (Opts.Trace)
        emitTrace(B, "folded");
      if (Error Failure = Case.emitCpuCode(B, Own, Next))
        return Failure;
      B.SetInsertPoint(Next);
    }
    Cases.remove_if([](const NestCompiler &C) { return !C.hasCpuCode(); });
    if (Distinct) {
      B.CreateBr(Bail);
      B.SetInsertPoint(Distinct);
    }
    return Error::success();
  }

  /// Ends the builder's block.
  Error emitCpuCode(IRBuilderBase &B, const Bindings &Values,
                    BasicBlock *Bail) {
    if (!isSingleLoop())
      tryWiderVectorsFirst(B, Values);
    if (!Emitted.HasBaseline) {
      B.CreateBr(Bail);
      return Error::success();
    }
    if (Error Failure =
            emitNest(B, M, Deps, Chosen, Values, Bail, {Target, Opts.Force}))
      return Failure;
    B.CreateRet(B.getTrue());
    return Error::success();
  }

  void tryWiderVectorsFirst(IRBuilderBase &B, const Bindings &Values) {
    auto Map = [&](const Machine &To) { return map(To); };
    auto Trace = [&](IRBuilderBase &At, StringRef Name) {
      if (Opts.Trace)
        emitTrace(At, ("chose " + Name).str());
    };
    Emitted = emitWideVersions(B,
                               {M, Deps, Values, Host, Opts, Target, Chosen,
                                usesCpuPlan(), Map, Trace},
                               FAM);
  }

  Error verify() const {
    std::string Fault;
    raw_string_ostream OS(Fault);
    if (verifyModule(*Code, &OS))
      return refuse("internal error, the generated code is invalid: " +
                    StringRef(Fault).split('\n').first);
    // Callees are found by name when the code is linked, long after this.
    for (const Function &F : *Code) {
      const GlobalValue *Own = Host.getParent()->getNamedValue(F.getName());
      if (F.isDeclaration() && Own && !Own->isDeclarationForLinker() &&
          Own->isDiscardableIfUnused())
        return refuse("it calls " + F.getName() + ", which is local");
    }
    return Error::success();
  }

  void emitTrace(IRBuilderBase &B, StringRef Event) const {
    constexpr int StandardError = 2;
    std::string Line = formatv("isochron: {0} {1}:{2}\n", Event, Host.getName(),
                               Location ? Location.getLine() : 0);
    FunctionCallee Write = B.GetInsertBlock()->getModule()->getOrInsertFunction(
        "write", B.getInt64Ty(), B.getInt32Ty(), B.getPtrTy(), B.getInt64Ty());
    B.CreateCall(Write, {B.getInt32(StandardError), B.CreateGlobalString(Line),
                         B.getInt64(Line.size())});
  }

  void divertTo(Function *Generated) {
    Nest.divert([&](IRBuilderBase &B, ArrayRef<Value *> LiveIns,
                    BasicBlock *Original) {
      auto ContinueIf = [&](Value *Condition, StringRef Name) {
        auto *Next = BasicBlock::Create(Host.getContext(), Name, &Host);
        // A small run feels every spill around the call; a large one does not.
        B.CreateCondBr(Condition, Next, Original,
                       MDBuilder(B.getContext()).createBranchWeights(1, 15));
        B.SetInsertPoint(Next);
      };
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
        ContinueIf(emitSizeTest(B, M, Chosen, Parameters), "isochron.large");
      }
      ContinueIf(B.CreateCall(Generated, LiveIns), "isochron.done");
      if (Opts.Trace)
        emitTrace(B, "ran");
    });
    dropStaleAttributes(Host);
  }

  LiftedNest &Nest;
  Model &M;
  Function &Host;
  DebugLoc Location;
  FunctionAnalysisManager &FAM;
  const Options &Opts;
  std::unique_ptr<Module> Code;
  Function *Entry;
  Machine Target;
  std::vector<Dependence> Deps;
  RowStatistics Rows;
  Plan Chosen;
  Versions Emitted;
  std::optional<GpuPlan> Offload;
  std::string WhyOnCpu;
  std::vector<FoldedModel> FoldedModels;
  /// One for each of those that is kept.
  std::list<NestCompiler> Cases;
  /// Null unless this compiles a case.
  const FoldedModel *Folded = nullptr;
  std::string WhyNotFolded;
};

} // namespace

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
  NestCompiler Compiler(*Nest, Host, C.Locations.front(), FAM, Opts);
  Expected<std::string> Summary = Compiler.run(Output);
  if (!Opts.ReportFolder.empty())
    Explanation = Compiler.explain(bool(Summary));
  return Summary;
}

} // namespace isochron
