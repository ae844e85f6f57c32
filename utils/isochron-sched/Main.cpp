/// \file
/// isochron-sched: schedules and places a text model.
#include "Computability.h"
#include "Formats.h"
#include "LoopNest.h"
#include "Report.h"
#include "isochron/Check/Checker.h"
#include "isochron/Model/Printer.h"
#include "isochron/Model/Reader.h"
#include "isochron/Schedule/Feautrier.h"
#include "isochron/Schedule/Scheduler.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned MaxGridDimension = 8, MaxProcessors = 1 << 16;
enum ExitStatus : uint8_t { Success, Failure, Unschedulable };

cl::OptionCategory Category("isochron-sched options");
cl::opt<std::string> Input(cl::Positional, cl::Required, cl::cat(Category),
                           cl::desc("<equations, or a model in isl notation>"));
cl::opt<SchedulerKind> Scheduler(
    "scheduler", cl::cat(Category),
    cl::desc("Default: darte-vivien if the graph is uniform, else feautrier"),
    cl::values(clEnumValN(SchedulerKind::DarteVivien, "darte-vivien",
                          "Shifted-linear times"),
               clEnumValN(SchedulerKind::Feautrier, "feautrier",
                          "Affine times of least latency"),
               clEnumValN(SchedulerKind::Tvpi, "tvpi",
                          "Affine times from two-variable constraints"),
               clEnumValN(SchedulerKind::Auto, "auto", "Permutable bands")));
cl::opt<std::string>
    Supplied("check", cl::cat(Category), cl::value_desc("file"),
             cl::desc("Judge and use the schedule in this file"));
cl::opt<bool> OnlyC("emit-c", cl::cat(Category),
                    cl::desc("Print only the C loop nest"));
enum class Format : uint8_t { Text, Json, Dot, Html };
cl::opt<Format> Output(
    "format", cl::cat(Category), cl::desc("What to print"),
    cl::init(Format::Text),
    cl::values(clEnumValN(Format::Text, "text", "The report (default)"),
               clEnumValN(Format::Json, "json",
                          "The graph, the times and the C"),
               clEnumValN(Format::Dot, "dot", "The graph, for Graphviz"),
               clEnumValN(Format::Html, "html", "A self-contained page")));
cl::opt<bool>
    ScheduleOnly("schedule-only", cl::cat(Category),
                 cl::desc("Leave out the latency, parallelism and loop nest"));
cl::opt<bool>
    ShowLegalRows("legal-rows", cl::cat(Category),
                  cl::desc("Print all legal one-dimensional schedules"));
cl::opt<unsigned>
    Grid("grid", cl::cat(Category), cl::value_desc("dimensions"),
         cl::desc("Place the statements on a grid of processors"));
cl::opt<bool>
    ByVariable("by-variable", cl::cat(Category),
               cl::desc("Place variables, under one schedule for all"));
cl::opt<bool> ShowLeaves("leaves", cl::cat(Category),
                         cl::desc("List every leaf of the placement tree"));
cl::opt<unsigned>
    Processors("processors", cl::cat(Category),
               cl::desc("Count the traffic on this many processors"));
cl::opt<unsigned> Block("block", cl::cat(Category),
                        cl::desc("Deal out blocks of this side in turn"));
cl::list<std::string> Sizes("sizes", cl::cat(Category), cl::CommaSeparated,
                            cl::value_desc("N=100,..."),
                            cl::desc("The parameters, for --processors"));

StringRef nameOf(SchedulerKind Kind) {
  const auto &Choices = Scheduler.getParser();
  unsigned Position = 0;
  while (!Choices.getOptionValue(Position).compare(
      cl::OptionValue<SchedulerKind>(Kind)))
    ++Position;
  return Choices.getOption(Position);
}

Error checkOptions() {
  bool HasGrid = Grid.getNumOccurrences(),
       Counts = Processors.getNumOccurrences();
  if (HasGrid + Scheduler.getNumOccurrences() + Supplied.getNumOccurrences() >
      1)
    return refuse("give only one of --scheduler, --check and --grid");
  if (OnlyC && Output != Format::Text)
    return refuse("give only one of --emit-c and --format");
  if (ScheduleOnly && OnlyC)
    return refuse("give only one of --schedule-only and --emit-c");
  if (HasGrid && (Grid < 1 || Grid > MaxGridDimension))
    return refuse("--grid must be from 1 to " + Twine(MaxGridDimension));
  if (Counts && (Processors < 1 || Processors > MaxProcessors))
    return refuse("--processors must be from 1 to " + Twine(MaxProcessors));
  if (!HasGrid && (ByVariable || ShowLeaves || Counts))
    return refuse("--by-variable, --leaves and --processors need --grid");
  if (!Counts && (Block || !Sizes.empty()))
    return refuse("--block and --sizes need --processors");
  return Error::success();
}

Expected<IntVector> readSizes(const Model &M) {
  std::vector<std::string> Names = parameterNames(M);
  std::map<StringRef, int64_t> Given;
  for (StringRef Size : Sizes) {
    auto [Name, Value] = Size.split('=');
    if (!is_contained(Names, Name.trim()) ||
        Value.trim().getAsInteger(10, Given[Name.trim()]))
      return refuse("--sizes: '" + Size + "' is not <parameter>=<integer>");
  }
  IntVector Values;
  for (const std::string &Name : Names) {
    if (!Given.count(Name))
      return refuse("--sizes needs a value for " + Name);
    Values.push_back(Given[Name]);
  }
  return Values;
}

int fail(Error E, const Twine &Prefix = "") {
  outs().flush();
  errs() << Prefix << toString(std::move(E)) << '\n';
  return Failure;
}

class Driver {
public:
  Driver(const Program &P, StringRef File)
      : P(P), M(P.M), Prefix((File + ": error: ").str()), Kept(Found.Text),
        OS(Output != Format::Text ? Kept
           : OnlyC                ? nulls()
                                  : outs()),
        Verdicts(OnlyC ? errs() : OS) {}

  const Findings &findings() const { return Found; }

  int run() {
    printStatements(OS, M);
    IntVector Constants =
        findSizes(M, to_vector(seq<unsigned>(M.Statements.size())));
    if (Error E = buildReducedGraph(M, P.Deps, Constants).moveInto(Found.Graph))
      return fail(std::move(E), Prefix);
    printGraph(OS, M, Found.Graph);
    if (ShowLegalRows) {
      Expected<isl::set> Legal = findLegalRows(M, P.Deps);
      if (!Legal)
        return fail(Legal.takeError(), Prefix);
      OS << "legal rows: " << toString(*Legal) << '\n';
    }
    if (Supplied.getNumOccurrences())
      return judgeSupplied();
    if (Grid)
      return place();
    return schedule();
  }

private:
  int judgeSupplied() {
    Expected<std::string> Text = readFile(Supplied);
    if (!Text)
      return fail(Text.takeError());
    Expected<Times> When = readTimes(M, *Text, Supplied);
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

  Expected<ScheduleNode> runScheduler(SchedulerKind Kind) {
    if (Kind == SchedulerKind::DarteVivien)
      if (auto Uniform = expectedToOptional(uniformise(Found.Graph)))
        if (auto D = expectedToOptional(decompose(*Uniform)))
          printDecomposition(OS, M, *Uniform, *D);
    RowStatistics Counts;
    Expected<ScheduleNode> Root = computeSchedule(M, P.Deps, Kind, &Counts);
    if (Kind == SchedulerKind::Tvpi)
      printApproximation(OS, M, P.Deps, Counts);
    if (Root)
      if (Error E = checkSchedule(M, P.Deps, *Root))
        return E;
    return Root;
  }

  int schedule() {
    SchedulerKind Kind = Scheduler;
    bool IsDefault = !Scheduler.getNumOccurrences();
    if (IsDefault)
      Kind = all_of(Found.Graph.Edges, [](auto &E) { return E.isUniform(); })
                 ? SchedulerKind::DarteVivien
                 : SchedulerKind::Feautrier;
    Expected<ScheduleNode> Root = runScheduler(Kind);
    // The domains may break the cycles that the graph shows.
    if (!Root && IsDefault && Kind == SchedulerKind::DarteVivien) {
      consumeError(Root.takeError());
      Root = runScheduler(Kind = SchedulerKind::Feautrier);
    }
    if (!Root)
      return explain(Root.takeError());
    OS << "computable: yes\nschedule by " << nameOf(Kind) << ":\n";
    print(OS, M, *Root, 2);
    Found.Tree = *Root;
    return finish(flatten(P, *Root));
  }

  int explain(Error Cause) {
    Verdicts << "computable: " << judgeComputability(P, Found.Graph)
             << "\nschedule: none: " << toString(std::move(Cause)) << '\n';
    return Unschedulable;
  }

  Expected<PlacementProblem> pose() const {
    if (ByVariable)
      return P.IsEquations
                 ? poseByVariable(M)
                 : refuse("--by-variable needs a system of equations");
    Expected<ValueFlow> Flow = P.findFlow();
    if (!Flow)
      return Flow.takeError();
    return poseByStatement(M, *Flow, P.Deps);
  }

  Error reportTraffic(const PlacementProblem &Problem,
                      const Placement &Placed) {
    Expected<IntVector> Values = readSizes(M);
    if (!Values)
      return Values.takeError();
    for (auto [Title, Space] :
         {std::pair("traffic", &Placed.Space),
          std::pair("traffic without placement", &Placed.Unaligned)}) {
      Expected<Traffic> Counted =
          countTraffic(Problem, *Space, *Values, {Processors, Block});
      if (!Counted)
        return Counted.takeError();
      printTraffic(OS << Title << ' ', *Counted);
    }
    return Error::success();
  }

  int place() {
    Expected<PlacementProblem> Problem = pose();
    if (!Problem)
      return fail(Problem.takeError(), Prefix);
    Expected<Placement> Placed = findPlacement(*Problem, {Grid, ShowLeaves});
    if (!Placed)
      return explain(Placed.takeError());
    Times When;
    for (const auto &[Site, Points] : Problem->Homes)
      When.push_back(Points.apply_range(isl::map::from_multi_aff(
          applyRows(Problem->Sites, Site, Placed->Time))));
    if (Error E = checkTimes(M, P.Deps, When))
      return explain(std::move(E));
    OS << "computable: yes\n";
    printPlacement(OS, *Problem, *Placed);
    if (Processors)
      if (Error E = reportTraffic(*Problem, *Placed))
        return fail(std::move(E), Prefix);
    return finish(When);
  }

  int finish(const Times &When) {
    if (ScheduleOnly)
      return Success;
    if (!OnlyC)
      printTiming(OS, M, When);
    Expected<std::string> Nest = writeLoopNest(P, When);
    if (!Nest)
      return fail(Nest.takeError(), Prefix);
    Found.When = When;
    Found.LoopNest = *Nest;
    if (Output == Format::Text) {
      OS << "loop nest:\n";
      outs() << *Nest;
    }
    return Success;
  }

  const Program &P;
  const Model &M;
  std::string Prefix;
  Findings Found;
  raw_string_ostream Kept;
  raw_ostream &OS, &Verdicts;
};

} // namespace

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter(
      [](raw_ostream &OS) { OS << "isochron-sched " ISOCHRON_VERSION "\n"; });
  cl::ParseCommandLineOptions(Argc, Argv,
                              "Schedules and places a text model\n");
  if (Error E = checkOptions())
    return fail(std::move(E), "isochron-sched: error: ");
  Expected<std::string> Text = readFile(Input);
  if (!Text)
    return fail(Text.takeError());
  StringRef File = Input == "-" ? StringRef("<stdin>") : Input;
  Expected<Program> P = readProgram(*Text, File);
  if (!P)
    return fail(P.takeError());
  Driver Run(*P, File);
  int Status = Run.run();
  if (Status == Failure)
    return Status;
  if (Output == Format::Json)
    writeJson(outs(), *P, Run.findings());
  else if (Output == Format::Dot)
    writeDot(outs(), *P, Run.findings());
  else if (Output == Format::Html)
    writeHtml(outs(), *P, Run.findings(), File, *Text);
  return Status;
}
