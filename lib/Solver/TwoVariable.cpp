#include "isochron/Solver/TwoVariable.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace isochron;
using llvm::ArrayRef;
using Inequality = TwoVariableSystem::Inequality;

static constexpr size_t MaxPropagations = 2'000'000;

static bool involves(const Inequality &I, unsigned Variable) {
  return I.X == Variable || I.Y == Variable;
}

/// \p I with \p Variable as its X.
static Inequality facing(Inequality I, unsigned Variable) {
  if (I.X != Variable) {
    std::swap(I.X, I.Y);
    std::swap(I.A, I.B);
  }
  return I;
}

void TwoVariableSystem::add(Inequality New) {
  if (New.X == New.Y)
    New.A = New.A + std::exchange(New.B, 0);
  if (New.A == 0 || (New.Y < New.X && New.B.sign() != 0)) {
    std::swap(New.X, New.Y);
    std::swap(New.A, New.B);
  }
  if (New.A == 0) {
    IsContradictory |= New.C < 0;
    return;
  }
  Rational Scale = New.A.magnitude();
  Inequalities.push_back({New.X, New.B == 0 ? New.X : New.Y, New.A.sign(),
                          New.B / Scale, New.C / Scale});
}

Shape TwoVariableSystem::shape() const {
  Shape Widest = Shape::Interval;
  for (const Inequality &I : Inequalities) {
    if (I.B == 0)
      continue;
    if (I.A + I.B == 0)
      Widest = std::max(Widest, Shape::Difference);
    else
      Widest = std::max(Widest, I.A == I.B ? Shape::Octagon : Shape::Tvpi);
  }
  return Widest;
}

namespace {

/// +-y <= Slope x + Offset, which comes from the inequality at Position.
struct Line {
  Rational Slope, Offset;
  size_t Position = 0;
};

/// By the variable that they bound, and the side.
using Bundles = std::map<std::pair<unsigned, int>, std::vector<Line>>;

} // namespace

static Rational crossing(const Line &P, const Line &Q) {
  return (Q.Offset - P.Offset) / (P.Slope - Q.Slope);
}

/// The lines that are the lowest somewhere, from left to right.
static std::vector<Line> findEnvelope(std::vector<Line> Lines) {
  llvm::sort(Lines, [](const Line &P, const Line &Q) {
    return std::tie(Q.Slope, P.Offset) < std::tie(P.Slope, Q.Offset);
  });
  std::vector<Line> Envelope;
  for (Line &Next : Lines) {
    if (!Envelope.empty() && Envelope.back().Slope == Next.Slope)
      continue;
    while (Envelope.size() > 1 &&
           !(crossing(Envelope[Envelope.size() - 2], Envelope.back()) <
             crossing(Envelope.back(), Next)))
      Envelope.pop_back();
    Envelope.push_back(std::move(Next));
  }
  return Envelope;
}

/// The bounds on other variables in terms of \p Variable.
static Bundles findBundles(ArrayRef<Inequality> System, unsigned Variable) {
  Bundles Result;
  for (auto [Position, Given] : llvm::enumerate(System)) {
    if (Given.X == Given.Y || !involves(Given, Variable))
      continue;
    Inequality I = facing(Given, Variable);
    Result[{I.Y, I.B.sign()}].push_back(
        {I.A / I.B.magnitude(), I.C / I.B.magnitude(), Position});
  }
  return Result;
}

void TwoVariableSystem::prune() {
  std::map<std::tuple<unsigned, unsigned, int>, std::vector<Line>> Groups;
  for (auto [Position, I] : llvm::enumerate(Inequalities))
    Groups[{I.X, I.Y, I.A.sign()}].push_back({I.B, I.C, Position});
  std::vector<Inequality> Kept;
  for (std::vector<Line> &Lines : llvm::make_second_range(Groups))
    for (const Line &L : findEnvelope(std::move(Lines)))
      Kept.push_back(Inequalities[L.Position]);
  Inequalities = std::move(Kept);
}

void TwoVariableSystem::eliminate(unsigned Variable) {
  std::vector<Inequality> Lower, Upper;
  for (const Inequality &Given : Inequalities)
    if (involves(Given, Variable)) {
      Inequality I = facing(Given, Variable);
      (I.A < 0 ? Upper : Lower).push_back(std::move(I));
    }
  llvm::erase_if(Inequalities,
                 [&](const Inequality &I) { return involves(I, Variable); });
  for (const Inequality &L : Lower)
    for (const Inequality &U : Upper)
      add({L.Y, U.Y, L.B / L.A, -U.B / U.A, L.C / L.A - U.C / U.A});
  prune();
}

void TwoVariableSystem::close() {
  for (unsigned Y = 1; Y < NumVariables; ++Y)
    for (unsigned X = 0; X != Y; ++X) {
      TwoVariableSystem Plane = *this;
      for (unsigned Other = 0; Other != NumVariables; ++Other)
        if (Other != X && Other != Y)
          Plane.eliminate(Other);
      for (unsigned Other : {X, Y}) {
        TwoVariableSystem Axis = Plane;
        Axis.eliminate(Other);
        llvm::append_range(Inequalities, Axis.Inequalities);
        IsContradictory |= Axis.IsContradictory;
      }
      llvm::append_range(Inequalities, Plane.Inequalities);
      prune();
    }
}

std::vector<Rational>
TwoVariableSystem::findBreakpoints(unsigned Variable) const {
  std::vector<Rational> Points;
  for (auto &[Side, Lines] : findBundles(Inequalities, Variable)) {
    std::vector<Line> Envelope = findEnvelope(std::move(Lines));
    for (size_t I = 1; I < Envelope.size(); ++I)
      Points.push_back(crossing(Envelope[I - 1], Envelope[I]));
  }
  llvm::sort(Points);
  return Points;
}

void TwoVariableSystem::keepTightestAt(unsigned Variable,
                                       const Rational &Value) {
  std::vector<Inequality> Tightest;
  for (const auto &[Side, Lines] : findBundles(Inequalities, Variable)) {
    auto Lowest = llvm::min_element(Lines, [&](const Line &P, const Line &Q) {
      return P.Slope * Value + P.Offset < Q.Slope * Value + Q.Offset;
    });
    Tightest.push_back(Inequalities[Lowest->Position]);
  }
  llvm::erase_if(Inequalities, [&](const Inequality &I) {
    return I.X != I.Y && involves(I, Variable);
  });
  llvm::append_range(Inequalities, Tightest);
}

namespace {

/// Decides whether a feasible system stays so under one more bound, by pushing
/// it along the inequalities (Aspvall and Shiloach). Literal 2v is the variable
/// v and literal 2v + 1 is its negation.
///
/// A bound that leaves no solution either meets an opposite bound, or goes on
/// improving around a cycle that amplifies it. One that leaves a solution does
/// neither.
class Propagation {
public:
  explicit Propagation(const TwoVariableSystem &System);

  bool excludes(unsigned Literal, const Rational &UpperBound) const;

private:
  /// To <= Gain From + Offset.
  struct Implication {
    unsigned From, To;
    Rational Gain, Offset;
  };
  /// The implication that last improved each literal in one round, if any.
  using Round = std::vector<const Implication *>;

  static bool isAmplified(ArrayRef<Round> History, unsigned Literal);

  std::vector<Implication> Implications;
  std::vector<std::optional<Rational>> Given;
};

} // namespace

static unsigned literal(unsigned Variable, int Sign) {
  return 2 * Variable + (Sign < 0 ? 1 : 0);
}

Propagation::Propagation(const TwoVariableSystem &System)
    : Given(2 * size_t(System.numVariables())) {
  for (const Inequality &I : System.inequalities()) {
    unsigned X = literal(I.X, I.A.sign()), Y = literal(I.Y, I.B.sign());
    if (I.X == I.Y) {
      Given[X ^ 1] = std::min(Given[X ^ 1].value_or(I.C), I.C);
      continue;
    }
    Rational Ratio = I.B.magnitude();
    Implications.push_back({Y, X ^ 1, Ratio, I.C});
    Implications.push_back({X, Y ^ 1, 1 / Ratio, I.C / Ratio});
  }
}

bool Propagation::isAmplified(ArrayRef<Round> History, unsigned Literal) {
  std::map<unsigned, Rational> GainFrom{{Literal, 1}};
  Rational Gain = 1;
  for (const Round &R : llvm::reverse(History)) {
    Gain = Gain * R[Literal]->Gain;
    Literal = R[Literal]->From;
    if (auto [Seen, IsNew] = GainFrom.try_emplace(Literal, Gain); !IsNew)
      return Seen->second < Gain;
  }
  return false;
}

bool Propagation::excludes(unsigned Literal, const Rational &UpperBound) const {
  std::vector<std::optional<Rational>> Bounds(Given.size());
  Bounds[Literal] = UpperBound;
  auto Conflicts = [&](unsigned L) {
    const std::optional<Rational> &Own = Bounds[L];
    return llvm::any_of(std::array{Given[L ^ 1], Bounds[L ^ 1]},
                        [&](const auto &Opposite) {
                          return Own && Opposite && *Own + *Opposite < 0;
                        });
  };
  if (Conflicts(Literal))
    return true;
  std::vector<Round> History;
  while (History.size() != Given.size()) {
    std::vector<std::optional<Rational>> Before = Bounds;
    Round &Current = History.emplace_back(Given.size());
    for (const Implication &I : Implications) {
      const std::optional<Rational> &From = Before[I.From];
      std::optional<Rational> &To = Bounds[I.To];
      if (!From || (To && !(I.Gain * *From + I.Offset < *To)))
        continue;
      To = I.Gain * *From + I.Offset;
      Current[I.To] = &I;
      if (Conflicts(I.To))
        return true;
    }
    if (Before == Bounds)
      return false;
  }
  for (unsigned L = 0; L != Given.size(); ++L)
    if (History.back()[L] && isAmplified(History, L))
      return true;
  return false;
}

/// Confines \p Variable to a range that keeps a solution, if there is one, and
/// in which it gives each other variable at most one bound from either side.
/// Eliminating it then adds at most four inequalities per pair of variables.
void TwoVariableSystem::confine(unsigned Variable) {
  std::vector<Rational> Points = findBreakpoints(Variable);
  if (Points.empty())
    return;
  Propagation Test(*this);
  auto Above = llvm::partition_point(Points, [&](const Rational &Point) {
    return Test.excludes(literal(Variable, 1), Point);
  });
  // The least feasible value is above Low and at most High.
  Rational Low = Above == Points.begin() ? *Above - 1 : *std::prev(Above);
  Rational High = Above == Points.end() ? Low + 1 : *Above;
  if (Above != Points.begin())
    add({Variable, Variable, 1, 0, -Low});
  if (Above != Points.end())
    add({Variable, Variable, -1, 0, High});
  keepTightestAt(Variable, (Low + High) / 2);
}

/// The value nearest to zero that \p Bounds allow, given the later \p Values.
static Rational chooseValue(ArrayRef<Inequality> Bounds,
                            ArrayRef<Rational> Values) {
  Rational Value;
  for (const Inequality &I : Bounds) {
    Rational Limit = -(I.B * Values[I.Y] + I.C) / I.A;
    Value = I.A < 0 ? std::min(Value, Limit) : std::max(Value, Limit);
  }
  return Value;
}

static Solution toSolution(ArrayRef<Rational> Values) {
  llvm::DynamicAPInt Common(1);
  for (const Rational &Value : Values)
    Common = lcm(Common, Value.denominator());
  if (Common > INT64_MAX)
    return {Solution::OutOfBudget};
  Solution S{Solution::Found, {}, static_cast<int64_t>(Common)};
  for (const Rational &Value : Values) {
    llvm::DynamicAPInt Scaled = (Value * S.Denominator).numerator();
    if (abs(Scaled) > INT64_MAX)
      return {Solution::OutOfBudget};
    S.Numerators.push_back(static_cast<int64_t>(Scaled));
  }
  return S;
}

Solution TwoVariableSystem::solveRational() const {
  TwoVariableSystem Rest = *this;
  std::vector<std::vector<Inequality>> Bounds(NumVariables);
  size_t Work = 0;
  for (unsigned Variable = 0; Variable != NumVariables; ++Variable) {
    Work += Rest.Inequalities.size() * NumVariables;
    if (Work > MaxPropagations)
      return {Solution::OutOfBudget};
    Rest.confine(Variable);
    // Earlier variables are gone, so this one comes first wherever it occurs.
    llvm::copy_if(Rest.Inequalities, std::back_inserter(Bounds[Variable]),
                  [&](const Inequality &I) { return I.X == Variable; });
    Rest.eliminate(Variable);
    if (Rest.IsContradictory)
      break;
  }
  if (Rest.IsContradictory)
    return {Solution::Infeasible};
  std::vector<Rational> Values(NumVariables);
  for (unsigned Variable = NumVariables; Variable-- != 0;)
    Values[Variable] = chooseValue(Bounds[Variable], Values);
  return toSolution(Values);
}
