#include "isochron/Plugin/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace isochron {
namespace {

/// Accepts the numbers from Least to Most, or only the powers of two there.
template <unsigned Least, unsigned Most, bool OnlyPowersOfTwo = false>
struct RangeParser : cl::parser<unsigned> {
  using cl::parser<unsigned>::parser;

  bool parse(cl::Option &Flag, StringRef, StringRef Text, unsigned &Value) {
    if (!Text.getAsInteger(0, Value) && Least <= Value && Value <= Most &&
        (!OnlyPowersOfTwo || isPowerOf2_32(Value)))
      return false;
    return Flag.error("'" + Text + "' is not a " +
                      (OnlyPowersOfTwo ? "power of two" : "number") + " from " +
                      Twine(Least) + " to " + Twine(Most));
  }
};

struct RationParser : RangeParser<1, NoRation> {
  using RangeParser::RangeParser;

  bool parse(cl::Option &Flag, StringRef Name, StringRef Text,
             unsigned &Value) {
    Value = RandomRation;
    return Text != "random" && RangeParser::parse(Flag, Name, Text, Value);
  }
};

} // namespace

static cl::OptionCategory Category("Isochron options");

static cl::opt<TargetKind> TargetFlag(
    "isochron-target", cl::desc("What the transformed loops run on"),
    cl::values(clEnumValN(TargetKind::Cpu, "cpu", "One thread, with vectors"),
               clEnumValN(TargetKind::Multicore, "multicore",
                          "Threads of the OpenMP runtime, with vectors"),
               clEnumValN(TargetKind::Gpu, "gpu",
                          "A CUDA device, or else one thread")),
    cl::init(TargetKind::Cpu), cl::cat(Category));

static cl::opt<SchedulerKind> SchedulerFlag(
    "isochron-scheduler", cl::desc("How the new order is found"),
    cl::values(clEnumValN(SchedulerKind::Auto, "auto",
                          "Tiled bands, chosen by cost"),
               clEnumValN(SchedulerKind::DarteVivien, "darte-vivien",
                          "Darte and Vivien's shifted-linear schedule"),
               clEnumValN(SchedulerKind::Feautrier, "feautrier",
                          "Feautrier's greedy schedule"),
               clEnumValN(SchedulerKind::Tvpi, "tvpi",
                          "As auto, with bands from two-variable constraints")),
    cl::init(SchedulerKind::Auto), cl::cat(Category));

namespace {
enum class PlacementKind : uint8_t { Auto, None };
} // namespace

static cl::opt<PlacementKind>
    PlacementFlag("isochron-placement",
                  cl::desc("How work and data are laid on a GPU"),
                  cl::values(clEnumValN(PlacementKind::Auto, "auto",
                                        "To coalesce and share accesses"),
                             clEnumValN(PlacementKind::None, "none",
                                        "In the source's order")),
                  cl::init(PlacementKind::Auto), cl::cat(Category));

static cl::opt<bool> ForceFlag(
    "isochron-force", cl::cat(Category),
    cl::desc("Transform every nest that can be modelled, and run the new code "
             "at every size"));

static cl::opt<cl::boolOrDefault> DispatchFlag(
    "isochron-dispatch", cl::cat(Category),
    cl::desc("Add AVX2 and AVX-512 versions, chosen at run time (default: "
             "unless forced)"));

static cl::opt<std::string>
    ReportFlag("isochron-report", cl::value_desc("folder"), cl::cat(Category),
               cl::desc("Write an HTML explanation of each source file"));

static cl::opt<unsigned, false, RangeParser<128, 2048, true>>
    VectorBitsFlag("isochron-vector-bits", cl::cat(Category),
                   cl::desc("Width of a vector (default: the target's)"));

static cl::opt<unsigned, false, RangeParser<8, 256>> VectorRegistersFlag(
    "isochron-vector-registers", cl::cat(Category),
    cl::desc("Number of vector registers (default: the target's)"));

static cl::opt<unsigned, false, RangeParser<1U << 10, 1U << 30>>
    L1BytesFlag("isochron-l1-bytes", cl::cat(Category),
                cl::desc("Size of one core's first-level data cache"));

static cl::opt<unsigned, false, RangeParser<1U << 10, 1U << 30>>
    L2BytesFlag("isochron-l2-bytes", cl::cat(Category),
                cl::desc("Size of one core's second-level cache"));

static cl::opt<bool> TraceFlag(
    "isochron-trace", cl::cat(Category),
    cl::desc("Make the program say whether it runs each nest's new code"));

static cl::opt<unsigned> ExactOperationsFlag(
    "isochron-dependence-operations", cl::init(DefaultExactOperations),
    cl::desc("Operations after which dependences are approximated"), cl::Hidden,
    cl::cat(Category));

static cl::opt<unsigned, false, RationParser> BudgetsFlag(
    "isochron-budgets", cl::init(NoRation), cl::Hidden, cl::cat(Category),
    cl::desc("Cap every budget at this many operations, or cut some at "
             "'random', seeded by the function's name"));

static cl::bits<Printed> PrintFlag(
    "isochron-print", cl::desc("What to print of each nest, to stderr"),
    cl::values(clEnumValN(Printed::Model, "model", "Statements and accesses"),
               clEnumValN(Printed::Dependences, "deps", "Dependences"),
               clEnumValN(Printed::Plan, "plan", "The chosen plan"),
               clEnumValN(Printed::IR, "ir", "Generated IR, before clean-up")),
    cl::CommaSeparated, cl::Hidden, cl::cat(Category));

static cl::opt<std::string> CleanUpFlag(
    "isochron-clean-up", cl::Hidden, cl::cat(Category),
    cl::desc("The function passes that generated code goes through"),
    cl::init("sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
             "loop-mssa(loop-rotate,licm),early-cse<memssa>,simplifycfg"));

Options optionsFromFlags() {
  Options Result;
  Result.Target = TargetFlag;
  Result.Scheduler = SchedulerFlag;
  Result.UsePlacement = PlacementFlag == PlacementKind::Auto;
  Result.Force = ForceFlag;
  if (DispatchFlag != cl::BOU_UNSET)
    Result.Dispatch = DispatchFlag == cl::BOU_TRUE;
  Result.VectorBits = VectorBitsFlag;
  Result.VectorRegisters = VectorRegistersFlag;
  Result.L1Bytes = L1BytesFlag;
  Result.L2Bytes = L2BytesFlag;
  Result.Trace = TraceFlag;
  Result.ExactOperations = ExactOperationsFlag;
  Result.Ration = BudgetsFlag;
  Result.Print = PrintFlag.getBits();
  Result.CleanUp = CleanUpFlag;
  Result.ReportFolder = ReportFlag;
  return Result;
}

/// Sets \p Choice to the value that \p Flag calls \p Name.
template <typename Kind>
static Error choose(cl::opt<Kind> &Flag, StringRef Key, StringRef Name,
                    Kind &Choice) {
  cl::parser<Kind> &Values = Flag.getParser();
  if (Values.findOption(Name) < Values.getNumOptions()) {
    Values.parse(Flag, Key, Name, Choice);
    return Error::success();
  }
  SmallVector<StringRef> Names;
  for (unsigned Which = 0; Which < Values.getNumOptions(); ++Which)
    Names.push_back(Values.getOption(Which));
  return createStringError("unknown " + Key + " '" + Name +
                           "'; the choices are " + join(Names, ", "));
}

static Error applySetting(Options &Result, StringRef Setting) {
  StringRef Key = Setting.split('=').first.trim();
  StringRef Value = Setting.split('=').second.trim();
  if (Key == "target")
    return choose(TargetFlag, Key, Value, Result.Target);
  if (Key == "scheduler")
    return choose(SchedulerFlag, Key, Value, Result.Scheduler);
  if (Setting == "force")
    Result.Force = true;
  else if (Setting == "off")
    Result.IsOff = true;
  else if (!Setting.empty())
    return createStringError("unknown setting '" + Setting +
                             "'; the choices are target=, scheduler=, force, "
                             "off");
  return Error::success();
}

Expected<Options> applySettings(Options Base, StringRef Settings) {
  for (StringRef Setting : split(Settings, ';'))
    if (Error Failure = applySetting(Base, Setting.trim()))
      return Failure;
  return Base;
}

} // namespace isochron
