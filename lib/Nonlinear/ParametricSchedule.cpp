#include "isochron/Nonlinear/ParametricSchedule.h"
#include "isochron/Algebra/Decomposition.h"
#include "isochron/Algebra/Resultant.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace isochron {

using Subscripts = ArrayRef<ExactPolynomial>;

static SmallVector<Subscripts> sinksOf(const PolynomialModel &M) {
  SmallVector<Subscripts> Sinks;
  for (const PolynomialModel::Image &I : M.Statements.front().Images)
    if (I.Kind == PolynomialModel::Image::Dependence)
      Sinks.push_back(I.Subscripts);
  return Sinks;
}

static Expected<ParametricSystem> linearDomain(const PolynomialModel &M) {
  if (M.Statements.size() != 1)
    return refuse("there must be just one statement");
  const PolynomialModel::Statement &S = M.Statements.front();
  if (sinksOf(M).size() != S.Images.size())
    return refuse("give dependences, not reads and writes");
  auto Inequalities = S.Domain.inequalities();
  if (!Inequalities)
    return refuse("the domain must be a conjunction");
  ParametricSystem Domain{unsigned(M.Parameters.size()),
                          unsigned(S.Iterators.size()), *Inequalities};
  for (Subscripts Sink : sinksOf(M))
    append_range(*Inequalities, Sink);
  for (const ExactPolynomial &P : *Inequalities)
    if (!Domain.isLinear(P))
      return refuse("'" + format(P, M.namesIn(S)) + "' multiplies iterators");
  return Domain;
}

/// \p P, which is linear, at the instance \p Sink.
static ExactPolynomial valueAt(const ExactPolynomial &P, Subscripts Sink,
                               const ParametricSystem &Domain) {
  std::vector<ExactPolynomial> Row = Domain.rowOf(P);
  ExactPolynomial Value = Row.back();
  for (auto [Subscript, Slope] : zip(Sink, Row))
    Value += Subscript * Slope;
  return Value;
}

/// The inequalities on the instances that have \p Sink in the domain too.
static std::vector<ExactPolynomial> sourcesOf(Subscripts Sink,
                                              const ParametricSystem &Domain) {
  std::vector<ExactPolynomial> All = Domain.Inequalities;
  for (const ExactPolynomial &P : Domain.Inequalities)
    All.push_back(valueAt(P, Sink, Domain));
  return All;
}

static std::vector<ExactPolynomial> distanceTo(Subscripts Sink,
                                               const ParametricSystem &Domain) {
  std::vector<ExactPolynomial> Distance;
  for (auto [Position, Subscript] : enumerate(Sink))
    Distance.push_back(Subscript -
                       ExactPolynomial::atom(Domain.Parameters + Position));
  return Distance;
}

static bool isUniform(ArrayRef<ExactPolynomial> Distance,
                      const ParametricSystem &Domain) {
  return all_of(Distance, [&](const ExactPolynomial &P) {
    return Domain.rowOf(P).back() == P;
  });
}

namespace {

/// The unknowns are the sum of the slopes' magnitudes, the positive and the
/// negative part of each slope, and Farkas's multipliers.
class SlopeProblem {
public:
  SlopeProblem(const ParametricSystem &Domain, SignOracle &Signs);
  void require(Subscripts Sink);
  std::optional<FloorQuotient> solve();

private:
  ExactPolynomial addUnknown() {
    return ExactPolynomial::atom(Problem.Parameters + Problem.Unknowns++);
  }

  const ParametricSystem &Domain;
  SignOracle &Signs;
  ParametricSystem Problem;
  std::vector<ExactPolynomial> Slopes;
};

} // namespace

SlopeProblem::SlopeProblem(const ParametricSystem &Domain, SignOracle &Signs)
    : Domain(Domain), Signs(Signs), Problem{Domain.Parameters} {
  ExactPolynomial Slack = addUnknown();
  while (Slopes.size() < Domain.Unknowns) {
    ExactPolynomial Up = addUnknown(), Down = addUnknown();
    Slopes.push_back(Up - Down);
    Slack -= Up + Down;
  }
  Problem.Inequalities.push_back(Slack);
}

void SlopeProblem::require(Subscripts Sink) {
  std::vector<ExactPolynomial> Distance = distanceTo(Sink, Domain);
  // The time gained, less one, as a row over the iterators.
  std::vector<ExactPolynomial> Spare = Domain.rowOf(-1);
  auto Add = [&](const ExactPolynomial &P, const ExactPolynomial &Scale) {
    std::vector<ExactPolynomial> Row = Domain.rowOf(P);
    for (auto [Sum, Entry] : zip(Spare, Row))
      Sum += Entry * Scale;
  };
  for (auto [Step, Slope] : zip(Distance, Slopes))
    Add(Step, Slope);
  if (!isUniform(Distance, Domain))
    for (const ExactPolynomial &P : sourcesOf(Sink, Domain))
      Add(P, -addUnknown());
  else if (all_of(Distance, [&](auto &Step) { return Signs.sign(Step) == 0; }))
    return;
  append_range(Problem.Inequalities, Spare);
  for (const ExactPolynomial &Entry : drop_end(Spare))
    Problem.Inequalities.push_back(-Entry);
}

std::optional<FloorQuotient> SlopeProblem::solve() {
  std::optional<RationalVector> Least = findLeastSolution(Problem, Signs);
  if (!Least)
    return std::nullopt;
  ExactPolynomial Top, Bottom = Least->Denominator;
  for (unsigned I = 0; I < Domain.Unknowns; ++I)
    Top += (Least->Numerators[2 * I + 1] - Least->Numerators[2 * I + 2]) *
           ExactPolynomial::atom(Domain.Parameters + I);
  ExactPolynomial Common =
      commonDivisor(Top, Bottom, Signs.Work) *
      constantPolynomial(gcd(Top.content(), Bottom.content()));
  if (Signs.isNegative(Common))
    Common = -Common;
  if (Signs.isAbandoned())
    return std::nullopt;
  return FloorQuotient{Top.reduce(Common), Bottom.reduce(Common)};
}

Error checkRow(const PolynomialModel &M, const SignFormula &Context,
               const FloorQuotient &Row, int Gap, Allowance &Work) {
  Expected<ParametricSystem> Domain = linearDomain(M);
  if (!Domain)
    return Domain.takeError();
  for (auto [Position, Sink] : enumerate(sinksOf(M))) {
    ExactPolynomial Spare = valueAt(Row.Numerator, Sink, *Domain) -
                            Row.Numerator - Row.Denominator * Gap;
    SignFormula IsLoop;
    for (const ExactPolynomial &Step : distanceTo(Sink, *Domain))
      IsLoop.Parts.push_back(SignFormula::zero(Step));
    SignFormula Fault{SignFormula::And,
                      {Context, IsLoop.complement(),
                       SignFormula::nonNegative(Spare).complement()}};
    // The domain makes the question much harder, and is seldom needed.
    if (!mayHold(Fault, Work))
      continue;
    for (const ExactPolynomial &P : sourcesOf(Sink, *Domain))
      Fault.Parts.push_back(SignFormula::nonNegative(P));
    if (!mayHold(Fault, Work))
      continue;
    if (Error E = Work.check("checking the dependences"))
      return E;
    return refuse("dependence " + Twine(Position + 1) +
                  " may go backwards in " +
                  format(Row.Numerator, M.namesIn(M.Statements.front())));
  }
  return Error::success();
}

Expected<std::vector<ScheduleCase>>
findParametricSchedule(const PolynomialModel &M, Allowance &Work) {
  Expected<ParametricSystem> Domain = linearDomain(M);
  if (!Domain)
    return Domain.takeError();
  auto Cases = splitIntoCases(M.Context, Work, [&](SignOracle &Signs) {
    SlopeProblem Problem(*Domain, Signs);
    for (Subscripts Sink : sinksOf(M))
      Problem.require(Sink);
    return Problem.solve();
  });
  if (!Cases)
    return Cases;
  for (const ScheduleCase &C : *Cases)
    if (C.Value)
      if (Error E = checkRow(M, {SignFormula::And, {M.Context, C.Condition}},
                             *C.Value, 1, Work))
        return E;
  return Cases;
}

Expected<ScanTree> scanByRows(const PolynomialModel &M,
                              const SignFormula &Context,
                              ArrayRef<FloorQuotient> Rows, Allowance &Work) {
  Expected<ParametricSystem> System = linearDomain(M);
  if (!System)
    return System.takeError();
  auto Numbers = to_vector(seq(System->Parameters + System->Unknowns));
  for (unsigned &Iterator : drop_begin(Numbers, System->Parameters))
    Iterator += Rows.size();
  for (ExactPolynomial &P : System->Inequalities)
    P = renumber(P, Numbers);
  for (auto [Position, Row] : enumerate(Rows)) {
    ExactPolynomial Remainder =
        renumber(Row.Numerator, Numbers) -
        Row.Denominator * ExactPolynomial::atom(System->Parameters + Position);
    System->Inequalities.push_back(Remainder);
    System->Inequalities.push_back(Row.Denominator - 1 - Remainder);
  }
  System->Unknowns += Rows.size();
  return scanByElimination(*System, Context, Work);
}

} // namespace isochron
