/// \file
/// The lexicographic dual simplex method, and branch and bound on top of it.
///
/// Scheduling programs have few terms per constraint, and most constraints are
/// never tight. So no tableau row is kept for a constraint until it is
/// violated, and the columns are sparse. isl's dense tableau takes seconds on
/// programs that this solves in milliseconds.
#include "isochron/Solver/LinearProgram.h"
#include "isochron/Support/Rationing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace isochron;
using llvm::ArrayRef;

namespace {

constexpr int64_t MaxWork = 100'000'000;
constexpr unsigned MaxBranches = 400;

int64_t grantWork() { return static_cast<int64_t>(grantOperations(MaxWork)); }

/// Coordinate 0 is the denominator, then come the objectives and the variables.
using Sparse = llvm::SmallVector<LinearExpr::Term, 2>;

/// A simplicial cone that contains the feasible set. Its edges are
/// lexicographically positive, so its apex is optimal as soon as it is
/// feasible.
class Simplex {
public:
  Simplex(const LinearProgram &Program, int64_t &WorkLeft);

  /// Cuts the cone until its apex is feasible.
  Solution::Outcome optimize();

  /// The first coordinate of the apex that is not an integer.
  std::optional<unsigned> findFraction() const;

  /// Excludes the apex, by rounding \p Coordinate up or down.
  void round(unsigned Coordinate, bool Up);

  /// Whether no point of this cone has smaller objectives than \p Other's apex.
  bool cannotBeat(const Simplex &Other) const;

  Solution apex() const;

private:
  __int128 evaluate(const LinearExpr &Constraint) const;
  std::optional<Sparse> findViolated();
  Solution::Outcome pivot(const Sparse &Constraint);

  const LinearProgram *Program;
  int64_t *WorkLeft;
  unsigned FirstVariable;
  std::vector<int64_t> Apex;
  std::vector<Sparse> Edges;
  /// The constraints added by branching, over coordinates.
  std::vector<Sparse> Bounds;
  size_t NextConstraint = 0;
};

} // namespace

static bool fits(__int128 Value) {
  return Value > -INT64_MAX && Value < INT64_MAX;
}

static __int128 multiply(int64_t A, int64_t B) {
  return static_cast<__int128>(A) * B;
}

static __int128 evaluateAt(const Sparse &Form, ArrayRef<int64_t> Point) {
  __int128 Sum = 0;
  for (auto [Coordinate, Coefficient] : Form)
    Sum += multiply(Coefficient, Point[Coordinate]);
  return Sum;
}

/// The primitive vector along A X + B Y; nothing on overflow.
static std::optional<Sparse> combine(int64_t A, const Sparse &X, int64_t B,
                                     const Sparse &Y) {
  int64_t Common = std::gcd(A, B), Divisor = 0;
  A /= Common;
  B /= Common;
  Sparse Sum;
  Sum.reserve(X.size() + Y.size());
  for (const auto *I = X.begin(), *J = Y.begin();
       I != X.end() || J != Y.end();) {
    unsigned Coordinate =
        std::min(I != X.end() ? I->first : ~0U, J != Y.end() ? J->first : ~0U);
    __int128 Entry = 0;
    if (I != X.end() && I->first == Coordinate)
      Entry += multiply(A, (I++)->second);
    if (J != Y.end() && J->first == Coordinate)
      Entry += multiply(B, (J++)->second);
    if (!fits(Entry))
      return std::nullopt;
    if (Entry == 0)
      continue;
    Sum.emplace_back(Coordinate, static_cast<int64_t>(Entry));
    if (Divisor != 1)
      Divisor = std::gcd(Divisor, Sum.back().second);
  }
  if (Divisor > 1)
    for (int64_t &Entry : llvm::make_second_range(Sum))
      Entry /= Divisor;
  return Sum;
}

/// Whether X / A is lexicographically less than Y / B, for positive A and B.
static bool isLess(const Sparse &X, int64_t A, const Sparse &Y, int64_t B) {
  for (const auto *I = X.begin(), *J = Y.begin();; ++I, ++J) {
    if (I == X.end() || (J != Y.end() && J->first < I->first))
      return J != Y.end() && J->second > 0;
    if (J == Y.end() || I->first < J->first)
      return I->second < 0;
    if (multiply(I->second, B) != multiply(J->second, A))
      return multiply(I->second, B) < multiply(J->second, A);
  }
}

Simplex::Simplex(const LinearProgram &Program, int64_t &WorkLeft)
    : Program(&Program), WorkLeft(&WorkLeft),
      FirstVariable(1 + Program.objectives().size()),
      Apex(FirstVariable + Program.numVariables()),
      Edges(Program.numVariables()) {
  Apex[0] = 1;
  for (auto [Rank, Objective] : llvm::enumerate(Program.objectives()))
    for (auto [Variable, Coefficient] : Objective.Terms)
      Edges[Variable].emplace_back(1 + Rank, Coefficient);
  for (auto [Variable, Edge] : llvm::enumerate(Edges))
    Edge.emplace_back(FirstVariable + Variable, 1);
}

__int128 Simplex::evaluate(const LinearExpr &Constraint) const {
  __int128 Sum = multiply(Constraint.Constant, Apex[0]);
  for (auto [Variable, Coefficient] : Constraint.Terms)
    Sum += multiply(Coefficient, Apex[FirstVariable + Variable]);
  return Sum;
}

std::optional<Sparse> Simplex::findViolated() {
  for (unsigned Coordinate = FirstVariable; Coordinate != Apex.size();
       ++Coordinate)
    if (Apex[Coordinate] < 0)
      return Sparse{{Coordinate, 1}};
  for (const Sparse &Bound : Bounds)
    if (evaluateAt(Bound, Apex) < 0)
      return Bound;
  ArrayRef<LinearExpr> Constraints = Program->constraints();
  for (size_t Left = Constraints.size(); Left != 0; --Left) {
    const LinearExpr &Constraint = Constraints[NextConstraint];
    if (++NextConstraint == Constraints.size())
      NextConstraint = 0;
    *WorkLeft -= static_cast<int64_t>(Constraint.Terms.size());
    if (evaluate(Constraint) >= 0)
      continue;
    Sparse Violated{{0, Constraint.Constant}};
    for (auto [Variable, Coefficient] : Constraint.Terms)
      Violated.emplace_back(FirstVariable + Variable, Coefficient);
    return Violated;
  }
  return std::nullopt;
}

/// Moves the apex along the cheapest edge onto the hyperplane of \p Constraint,
/// and tilts the other edges into it. Returns Found if it could.
Solution::Outcome Simplex::pivot(const Sparse &Constraint) {
  std::vector<int64_t> Normal(Apex.size()), Slopes(Edges.size());
  for (auto [Coordinate, Coefficient] : Constraint)
    Normal[Coordinate] = Coefficient;
  std::optional<size_t> Best;
  for (auto [Which, Edge] : llvm::enumerate(Edges)) {
    __int128 Slope = evaluateAt(Edge, Normal);
    *WorkLeft -= static_cast<int64_t>(1 + Edge.size());
    if (!fits(Slope))
      return Solution::OutOfBudget;
    Slopes[Which] = static_cast<int64_t>(Slope);
    if (Slope > 0 &&
        (!Best || isLess(Edge, Slopes[Which], Edges[*Best], Slopes[*Best])))
      Best = Which;
  }
  if (!Best)
    return Solution::Infeasible;

  auto Project = [&](Sparse &Vector, __int128 Slope) {
    *WorkLeft -=
        static_cast<int64_t>(4 * (Vector.size() + Edges[*Best].size()));
    std::optional<Sparse> Sum;
    if (fits(Slope))
      Sum = combine(Slopes[*Best], Vector, static_cast<int64_t>(-Slope),
                    Edges[*Best]);
    if (Sum)
      Vector = std::move(*Sum);
    return Sum && *WorkLeft > 0;
  };
  for (auto [Which, Edge] : llvm::enumerate(Edges))
    if (Slopes[Which] != 0 && Which != *Best && !Project(Edge, Slopes[Which]))
      return Solution::OutOfBudget;
  __int128 Violation = evaluateAt(Constraint, Apex);
  Sparse Point;
  for (auto [Coordinate, Value] : llvm::enumerate(Apex))
    if (Value != 0)
      Point.emplace_back(Coordinate, std::exchange(Value, 0));
  if (!Project(Point, Violation))
    return Solution::OutOfBudget;
  for (auto [Coordinate, Value] : Point)
    Apex[Coordinate] = Value;
  return Solution::Found;
}

Solution::Outcome Simplex::optimize() {
  while (std::optional<Sparse> Violated = findViolated())
    if (Solution::Outcome Status = pivot(*Violated); Status != Solution::Found)
      return Status;
  return Solution::Found;
}

std::optional<unsigned> Simplex::findFraction() const {
  for (auto [Coordinate, Value] : llvm::enumerate(Apex))
    if (Value % Apex[0] != 0)
      return Coordinate;
  return std::nullopt;
}

void Simplex::round(unsigned Coordinate, bool Up) {
  int64_t Floor = llvm::divideFloorSigned(Apex[Coordinate], Apex[0]);
  Bounds.push_back(Up ? Sparse{{0, -Floor - 1}, {Coordinate, 1}}
                      : Sparse{{0, Floor}, {Coordinate, -1}});
}

bool Simplex::cannotBeat(const Simplex &Other) const {
  for (unsigned Rank = 1; Rank != FirstVariable; ++Rank)
    if (__int128 Excess = multiply(Apex[Rank], Other.Apex[0]) -
                          multiply(Other.Apex[Rank], Apex[0]))
      return Excess > 0;
  return true;
}

Solution Simplex::apex() const {
  return {Solution::Found, ArrayRef(Apex).drop_front(FirstVariable).vec(),
          Apex[0]};
}

Solution LinearProgram::solveRational() const {
  int64_t WorkLeft = grantWork();
  Simplex Cone(*this, WorkLeft);
  Solution::Outcome Status = Cone.optimize();
  return Status == Solution::Found ? Cone.apex() : Solution{Status};
}

Solution LinearProgram::solveInteger() const {
  int64_t Allowance = MaxWork;
  return solveIntegerWithin(Allowance);
}

Solution LinearProgram::solveIntegerWithin(int64_t &Allowance) const {
  int64_t Granted = std::min(grantWork(), Allowance), WorkLeft = Granted;
  std::vector<Simplex> Open{Simplex(*this, WorkLeft)};
  std::optional<Simplex> Best;
  bool IsComplete = true;
  for (unsigned Branches = 0;
       !Open.empty() && Branches != MaxBranches && WorkLeft > 0; ++Branches) {
    Simplex Cone = std::move(Open.back());
    Open.pop_back();
    if (Best && Cone.cannotBeat(*Best))
      continue;
    Solution::Outcome Status = Cone.optimize();
    IsComplete &= Status != Solution::OutOfBudget;
    if (Status != Solution::Found || (Best && Cone.cannotBeat(*Best)))
      continue;
    std::optional<unsigned> Fraction = Cone.findFraction();
    if (!Fraction) {
      Best = std::move(Cone);
      continue;
    }
    // Rounding down must raise an earlier coordinate, so it is tried last.
    for (bool Up : {false, true})
      Open.emplace_back(Cone).round(*Fraction, Up);
  }
  Allowance -= Granted - WorkLeft;
  if (Best)
    return Best->apex();
  return {IsComplete && Open.empty() ? Solution::Infeasible
                                     : Solution::OutOfBudget};
}
