#include "Driver.h"
#include "Computability.h"
#include "LoopNest.h"
#include "Report.h"
#include "isochron/Check/Checker.h"
#include "isochron/Model/Printer.h"
#include "isochron/Model/Reader.h"
#include "isochron/Schedule/Feautrier.h"
#include "isochron/Support/Refusal.h"

using namespace isochron;
using namespace llvm;

ExitStatus isochron::fail(Error E, const Twine &Prefix) {
  outs().flush();
  errs() << Prefix << toString(std::move(E)) << '\n';
  return Failure;
}

Driver::Driver(const Program &P, StringRef File, const SchedOptions &Opts)
    : P(P), M(P.M), Opts(Opts), Prefix((File + ": error: ").str()),
      Kept(Found.Text), OS(Opts.Output != OutputFormat::Text ? Kept
                           : Opts.OnlyC                      ? nulls()
                                                             : outs()),
      Verdicts(Opts.OnlyC ? errs() : OS) {}

ExitStatus Driver::run() {
  printStatements(OS, M);
  if (Error E = graphOf(M, P.Deps).moveInto(Found.Graph))
    return fail(std::move(E), Prefix);
  printGraph(OS, M, Found.Graph);
  if (Opts.ShowLegalRows) {
    Expected<isl::set> Legal = findLegalRows(M, P.Deps);
    if (!Legal)
      return fail(Legal.takeError(), Prefix);
    OS << "legal rows: " << toString(*Legal) << '\n';
  }
  if (Opts.Supplied)
    return judgeSupplied();
  if (Opts.Grid)
    return place();
  return schedule();
}

ExitStatus Driver::judgeSupplied() {
  Expected<std::string> Text = readFile(*Opts.Supplied);
  if (!Text)
    return fail(Text.takeError());
  Expected<Times> When = readTimes(M, *Text, *Opts.Supplied);
  if (!When)
    return fail(When.takeError());
  Error Verdict = checkTimes(M, P.Deps, *When);
  if (Verdict.isA<Violation>()) {
    Verdicts << "schedule: illegal: " << toString(std::move(Verdict)) << '\n';
    return Unschedulable;
  }
  if (Verdict)
    return fail(std::move(Verdict), Prefix);
  OS << "computable: yes\nschedule: legal\n";
  return finish(*When);
}

Expected<ScheduleNode> Driver::runScheduler(SchedulerKind Kind) {
  if (Kind == SchedulerKind::DarteVivien)
    if (auto Uniform = expectedToOptional(uniformise(Found.Graph)))
      if (auto D = expectedToOptional(decompose(*Uniform)))
        printDecomposition(OS, M, *Uniform, *D);
  RowStatistics Counts;
  Expected<ScheduleNode> Root = computeSchedule(M, P.Deps, Kind, &Counts);
  if (Kind == SchedulerKind::Tvpi && (Root || Opts.Scheduler))
    printApproximation(OS, M, P.Deps, Counts);
  if (Root)
    if (Error E = checkSchedule(M, P.Deps, *Root))
      return E;
  return Root;
}

/// The exact schedulers to try in turn when the user names none.
static SmallVector<SchedulerKind> chooseLadder(const ReducedGraph &G) {
  SmallVector<SchedulerKind> Ladder;
  if (all_of(G.Edges, [](auto &E) { return E.isUniform(); }))
    Ladder.push_back(SchedulerKind::DarteVivien);
  // The domains may break the cycles that the graph shows.
  Ladder.push_back(SchedulerKind::Feautrier);
  return Ladder;
}

ExitStatus Driver::schedule() {
  SmallVector<SchedulerKind> Ladder =
      Opts.Scheduler ? SmallVector<SchedulerKind>{*Opts.Scheduler}
                     : chooseLadder(Found.Graph);
  SchedulerKind Kind = Ladder.front();
  Expected<ScheduleNode> Root = runScheduler(Kind);
  for (SchedulerKind Next : drop_begin(Ladder))
    if (!Root) {
      consumeError(Root.takeError());
      Root = runScheduler(Kind = Next);
    }
  // If this fails too, the exact scheduler's cause says more.
  if (!Root && !Opts.Scheduler)
    if (auto Cheap = expectedToOptional(runScheduler(SchedulerKind::Tvpi))) {
      consumeError(Root.takeError());
      Root = std::move(*Cheap);
      Kind = SchedulerKind::Tvpi;
    }
  if (!Root)
    return explain(Root.takeError());
  OS << "computable: yes\nschedule by " << nameOf(Kind) << ":\n";
  print(OS, M, *Root, 2);
  Found.Tree = *Root;
  return finish(flatten(P, *Root));
}

ExitStatus Driver::explain(Error Cause) {
  Verdicts << "computable: " << judgeComputability(P, Found.Graph)
           << "\nschedule: none: " << toString(std::move(Cause)) << '\n';
  return Unschedulable;
}

ExitStatus Driver::finish(const Times &When) {
  Found.When = When;
  if (Opts.ScheduleOnly)
    return Success;
  if (!Opts.OnlyC)
    printTiming(OS, M, When);
  Expected<std::string> Nest = writeLoopNest(P, When);
  if (!Nest)
    return fail(Nest.takeError(), Prefix);
  Found.LoopNest = *Nest;
  if (Opts.Output == OutputFormat::Text) {
    OS << "loop nest:\n";
    outs() << *Nest;
  }
  return Success;
}

Expected<PlacementProblem> Driver::pose() const {
  if (Opts.ByVariable)
    return P.IsEquations ? poseByVariable(M)
                         : refuse("--by-variable needs a system of equations");
  Expected<ValueFlow> Flow = P.findFlow();
  if (!Flow)
    return Flow.takeError();
  return poseByStatement(M, *Flow, P.Deps);
}

Error Driver::reportTraffic(const PlacementProblem &Problem,
                            const Placement &Placed, ArrayRef<int64_t> Sizes) {
  for (auto [Title, Space] :
       {std::pair("traffic", &Placed.Space),
        std::pair("traffic without placement", &Placed.Unaligned)}) {
    Expected<Traffic> Counted =
        countTraffic(Problem, *Space, Sizes, {Opts.Processors, Opts.Block});
    if (!Counted)
      return Counted.takeError();
    printTraffic(OS << Title << ' ', *Counted);
  }
  return Error::success();
}

ExitStatus Driver::place() {
  Expected<PlacementProblem> Problem = pose();
  if (!Problem)
    return fail(Problem.takeError(), Prefix);
  PlacementOptions Search{Opts.Grid, Opts.ShowLeaves};
  Search.Processors = Opts.Processors;
  if (Opts.Processors)
    if (Error E = readSizes(M, Opts.Sizes).moveInto(Search.Sizes))
      return fail(std::move(E), Prefix);
  Expected<Placement> Placed = findPlacement(*Problem, Search);
  if (!Placed)
    return explain(Placed.takeError());
  Times When;
  for (const auto &[Site, Points] : Problem->Homes)
    for (auto [Into, Rows] : {std::pair(&When, &Placed->Time),
                              std::pair(&Found.Where, &Placed->Space)})
      Into->push_back(
          Points.apply_range(applyRows(Problem->Sites, Site, *Rows).as_map()));
  if (Error E = checkTimes(M, P.Deps, When))
    return explain(std::move(E));
  OS << "computable: yes\n";
  printPlacement(OS, *Problem, *Placed);
  if (Opts.Output == OutputFormat::Html)
    Found.Transfers = tabulateTransfers(*Problem, *Placed);
  if (Opts.Processors)
    if (Error E = reportTraffic(*Problem, *Placed, Search.Sizes))
      return fail(std::move(E), Prefix);
  return finish(When);
}
