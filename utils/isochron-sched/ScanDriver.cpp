#include "ScanDriver.h"
#include "ScanWriter.h"
#include "isochron/Nonlinear/ParametricSchedule.h"
#include "isochron/Nonlinear/Scanning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr uint64_t Operations = 30'000'000;

class ScanDriver {
public:
  ScanDriver(PolynomialModel Model, const SchedOptions &Opts)
      : P{std::move(Model)}, Opts(Opts), OS(Opts.OnlyC ? nulls() : outs()) {}

  Error run();
  bool IsUnschedulable = false;

private:
  void addRow(std::string Name);
  void addParameter(StringRef Name);
  Error tile();
  Error schedule();
  Error listPoints();

  ScanProgram P;
  PolynomialModel &M = P.M;
  const SchedOptions &Opts;
  raw_ostream &OS;
  Allowance Work{Operations};
};

} // namespace

void ScanDriver::addRow(std::string Name) {
  while (is_contained(M.namesIn(M.Statements.front()), Name) ||
         is_contained(P.Rows, Name) || Name == M.Statements.front().Name)
    Name += '_';
  P.Rows.push_back(Name);
}

void ScanDriver::addParameter(StringRef Name) {
  PolynomialModel::Statement &S = M.Statements.front();
  auto Numbers = to_vector(seq<unsigned>(M.namesIn(S).size()));
  for (unsigned &Iterator : drop_begin(Numbers, M.Parameters.size()))
    ++Iterator;
  S.Domain.forEachLeaf(
      [&](SignFormula &Leaf) { Leaf.Tested = renumber(Leaf.Tested, Numbers); });
  for (PolynomialModel::Image &I : S.Images)
    for (ExactPolynomial &Subscript : I.Subscripts)
      Subscript = renumber(Subscript, Numbers);
  M.Parameters.push_back(Name.str());
}

Error ScanDriver::tile() {
  ArrayRef<std::string> Iterators = M.Statements.front().Iterators;
  if (Opts.TileSizes.size() > Iterators.size())
    return refuse("--tile has more sizes than there are iterators");
  std::vector<FloorQuotient> Rows;
  for (StringRef Size : Opts.TileSizes) {
    Size = Size.trim();
    Expected<std::vector<Token>> All = scan(Size, "--tile");
    if (!All)
      return All.takeError();
    if (All->size() == 2 && All->front().isVariable() &&
        !is_contained(M.namesIn(M.Statements.front()), Size))
      addParameter(Size);
    auto Side = readPolynomial(Tokens(*All).drop_back(), M.Parameters);
    if (errorToBool(Side.takeError()) ||
        (Side->isConstant() && Side->constant() < 1))
      return refuse("--tile: '" + Size +
                    "' is not a positive number or a parameter");
    M.Context.Parts.push_back(SignFormula::nonNegative(*Side - 1));
    Rows.push_back({0, *Side});
  }
  for (auto [Position, Row] : enumerate(Rows)) {
    Row.Numerator = ExactPolynomial::atom(M.Parameters.size() + Position);
    if (Error E = checkRow(M, M.Context, Row, 0, Work))
      return E;
    addRow("t" + Iterators[Position]);
  }
  return scanByRows(M, M.Context, Rows, Work).moveInto(P.Tree);
}

static std::string spell(const FloorQuotient &Time,
                         ArrayRef<std::string> Names) {
  std::string Top = format(Time.Numerator, Names);
  if (Time.Denominator == 1)
    return Top;
  auto Enclose = [](const std::string &Text) {
    return all_of(Text, isAlnum) ? Text : "(" + Text + ")";
  };
  return "floor(" + Enclose(Top) + " / " +
         Enclose(format(Time.Denominator, Names)) + ")";
}

Error ScanDriver::schedule() {
  Expected<std::vector<ScheduleCase>> Cases = findParametricSchedule(M, Work);
  if (!Cases)
    return Cases.takeError();
  addRow("t");
  std::vector<std::string> Names = M.namesIn(M.Statements.front());
  IsUnschedulable = any_of(*Cases, [](auto &C) { return !C.Value; });
  raw_ostream &Verdicts = Opts.OnlyC && IsUnschedulable ? errs() : OS;
  Verdicts << "schedule:\n";
  for (const ScheduleCase &C : *Cases) {
    Verdicts << "  " << (C.Value ? spell(*C.Value, Names) : "none");
    if (!C.Condition.Parts.empty())
      Verdicts << " if " << format(C.Condition, Names);
    Verdicts << '\n';
  }
  if (IsUnschedulable)
    return Error::success();
  for (const ScheduleCase &C : *Cases) {
    ScanNode &Test = P.Tree.emplace_back(ScanNode{ScanNode::Test});
    Test.Guard = C.Condition;
    if (Error E = scanByRows(M, {SignFormula::And, {M.Context, C.Condition}},
                             *C.Value, Work)
                      .moveInto(Test.Body))
      return E;
    if (Test.Body.empty())
      P.Tree.pop_back();
  }
  return Error::success();
}

Error ScanDriver::listPoints() {
  Expected<IntVector> Sizes = readSizes(M.Parameters, Opts.Sizes);
  if (!Sizes)
    return Sizes.takeError();
  std::vector<BigInt> Values(Sizes->begin(), Sizes->end());
  if (!M.Context.holdsAt(Values))
    return refuse("--sizes are outside the context");
  OS << "points:\n";
  size_t Count = 0;
  Error Failure = forEachPoint(
      P.Tree, Values, Work, [&](unsigned Position, ArrayRef<BigInt> Point) {
        const PolynomialModel::Statement &S = M.Statements[Position];
        OS << "  " << S.Name << '[';
        interleaveComma(
            Point.slice(Values.size() + P.Rows.size(), S.Iterators.size()), OS);
        OS << "]\n";
        ++Count;
      });
  if (!Failure)
    OS << "instances: " << Count << '\n';
  return Failure;
}

Error ScanDriver::run() {
  if (Error E = Opts.Scan         ? scanDomains(M, Work).moveInto(P.Tree)
                : Opts.Parametric ? schedule()
                                  : tile())
    return E;
  if (IsUnschedulable)
    return Error::success();
  Expected<std::string> Text = Opts.OnlyC
                                   ? writeScanProgram(P, Work)
                                   : "loop nest:\n" + writeScanLoops(P, Work);
  if (!Text)
    return Text.takeError();
  if (Error E = Work.check("writing the loops"))
    return E;
  outs() << *Text;
  return Opts.ListPoints ? listPoints() : Error::success();
}

ExitStatus isochron::runScan(StringRef Text, StringRef File,
                             const SchedOptions &Opts) {
  Expected<PolynomialModel> M = readPolynomialModel(Text, File);
  if (!M)
    return fail(M.takeError());
  ScanDriver Run(std::move(*M), Opts);
  if (Error E = Run.run())
    return fail(std::move(E), File + ": error: ");
  return Run.IsUnschedulable ? Unschedulable : Success;
}
