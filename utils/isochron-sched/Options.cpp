#include "Options.h"
#include "isochron/Model/Printer.h"
#include "isochron/Support/Refusal.h"
#include "llvm/Support/CommandLine.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned MaxGridDimension = 8, MaxProcessors = 1 << 16;

cl::OptionCategory Category("isochron-sched options");
cl::opt<std::string> Input(cl::Positional, cl::Required, cl::cat(Category),
                           cl::desc("<equations, or a model in isl notation>"));
cl::opt<SchedulerKind> Scheduler(
    "scheduler", cl::cat(Category),
    cl::desc("Default: darte-vivien if the graph is uniform, else feautrier, "
             "then tvpi"),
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
cl::opt<OutputFormat> Output(
    "format", cl::cat(Category), cl::desc("What to print"),
    cl::init(OutputFormat::Text),
    cl::values(clEnumValN(OutputFormat::Text, "text", "The report (default)"),
               clEnumValN(OutputFormat::Json, "json",
                          "The graph, the times and the C"),
               clEnumValN(OutputFormat::Dot, "dot", "The graph, for Graphviz"),
               clEnumValN(OutputFormat::Html, "html",
                          "A self-contained page")));
cl::opt<bool>
    ScheduleOnly("schedule-only", cl::cat(Category),
                 cl::desc("Leave out the latency, parallelism and loop nest"));
cl::opt<bool>
    ShowLegalRows("legal-rows", cl::cat(Category),
                  cl::desc("Print all legal one-dimensional schedules"));
cl::opt<bool> Diophantine(
    "diophantine", cl::cat(Category),
    cl::desc("Print the conflicts of subscripts such as A[p*i + 2j]"));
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
cl::list<std::string>
    Sizes("sizes", cl::cat(Category), cl::CommaSeparated,
          cl::value_desc("N=100,..."),
          cl::desc("The parameters, for --processors or --points"));
cl::opt<bool> Scan("scan", cl::cat(Category),
                   cl::desc("Write loops over polynomial domains"));
cl::opt<bool> Parametric("parametric", cl::cat(Category),
                         cl::desc("Find a time that may divide by parameters"));
cl::list<std::string>
    TileSizes("tile", cl::cat(Category), cl::CommaSeparated,
              cl::value_desc("B,32,..."),
              cl::desc("Write loops over tiles of these sizes"));
cl::opt<bool> ListPoints("points", cl::cat(Category),
                         cl::desc("List the instances that those loops visit"));

} // namespace

static Error checkScanOptions() {
  int Modes = Scan + Parametric + !TileSizes.empty();
  if (Modes > 1)
    return refuse("give only one of --scan, --parametric and --tile");
  if (ListPoints && (Modes == 0 || OnlyC))
    return refuse(
        "--points needs --scan, --parametric or --tile, without --emit-c");
  if (Modes != 0 &&
      (Scheduler.getNumOccurrences() || Supplied.getNumOccurrences() || Grid ||
       Output != OutputFormat::Text || ScheduleOnly || ShowLegalRows))
    return refuse("--scan, --parametric and --tile go only with --emit-c, "
                  "--points and --sizes");
  return Error::success();
}

static Error checkOptions() {
  bool HasGrid = Grid.getNumOccurrences(),
       Counts = Processors.getNumOccurrences();
  if (HasGrid + Scheduler.getNumOccurrences() + Supplied.getNumOccurrences() >
      1)
    return refuse("give only one of --scheduler, --check and --grid");
  if (Diophantine &&
      (HasGrid || Scheduler.getNumOccurrences() ||
       Supplied.getNumOccurrences() || Scan || Parametric ||
       !TileSizes.empty() || OnlyC || Output != OutputFormat::Text))
    return refuse("--diophantine goes with no other mode or format");
  if (OnlyC && Output != OutputFormat::Text)
    return refuse("give only one of --emit-c and --format");
  if (ScheduleOnly && OnlyC)
    return refuse("give only one of --schedule-only and --emit-c");
  if (HasGrid && (Grid < 1 || Grid > MaxGridDimension))
    return refuse("--grid must be from 1 to " + Twine(MaxGridDimension));
  if (Counts && (Processors < 1 || Processors > MaxProcessors))
    return refuse("--processors must be from 1 to " + Twine(MaxProcessors));
  if (!HasGrid && (ByVariable || ShowLeaves || Counts))
    return refuse("--by-variable, --leaves and --processors need --grid");
  if (!Counts && (Block || (!Sizes.empty() && !ListPoints)))
    return refuse("--block and --sizes need --processors");
  return checkScanOptions();
}

Expected<SchedOptions> isochron::parseCommandLine(int Argc, char **Argv) {
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter(
      [](raw_ostream &OS) { OS << "isochron-sched " ISOCHRON_VERSION "\n"; });
  cl::ParseCommandLineOptions(Argc, Argv,
                              "Schedules and places a text model\n");
  if (Error E = checkOptions())
    return E;
  SchedOptions Opts;
  Opts.Input = Input;
  if (Scheduler.getNumOccurrences())
    Opts.Scheduler = Scheduler;
  if (Supplied.getNumOccurrences())
    Opts.Supplied = Supplied;
  Opts.Output = Output;
  Opts.OnlyC = OnlyC;
  Opts.ScheduleOnly = ScheduleOnly;
  Opts.ShowLegalRows = ShowLegalRows;
  Opts.Diophantine = Diophantine;
  Opts.Grid = Grid;
  Opts.ByVariable = ByVariable;
  Opts.ShowLeaves = ShowLeaves;
  Opts.Processors = Processors;
  Opts.Block = Block;
  Opts.Sizes = Sizes;
  Opts.Scan = Scan;
  Opts.Parametric = Parametric;
  Opts.TileSizes = TileSizes;
  Opts.ListPoints = ListPoints;
  return Opts;
}

StringRef isochron::nameOf(SchedulerKind Kind) {
  const auto &Choices = Scheduler.getParser();
  unsigned Position = 0;
  while (!Choices.getOptionValue(Position).compare(
      cl::OptionValue<SchedulerKind>(Kind)))
    ++Position;
  return Choices.getOption(Position);
}

Expected<IntVector> isochron::readSizes(const Model &M,
                                        ArrayRef<std::string> Sizes) {
  return readSizes(parameterNames(M), Sizes);
}

Expected<IntVector> isochron::readSizes(ArrayRef<std::string> Parameters,
                                        ArrayRef<std::string> Sizes) {
  std::map<StringRef, int64_t> Named;
  for (StringRef Size : Sizes) {
    auto [Name, Value] = Size.split('=');
    if (!is_contained(Parameters, Name.trim()) ||
        Value.trim().getAsInteger(10, Named[Name.trim()]))
      return refuse("--sizes: '" + Size + "' is not <parameter>=<integer>");
  }
  IntVector Values;
  for (const std::string &Name : Parameters) {
    if (!Named.count(Name))
      return refuse("--sizes needs a value for " + Name);
    Values.push_back(Named[Name]);
  }
  return Values;
}
