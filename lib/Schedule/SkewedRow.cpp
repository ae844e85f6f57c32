/// \file
/// Finds a row of a permutable band from the Farkas system of its dependences.
#include "SharedSlopes.h"
#include "Shifts.h"
#include "SubPolyhedra.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;

/// Up to this size the exact program is as quick as the approximations, and it
/// also minimises the distances.
static constexpr size_t FewStatements = 8;

namespace {

using ProgramSolver = llvm::function_ref<Solution(const RowProgram &)>;

/// That a statement gains a dimension is not a convex condition, so the search
/// branches on the first free direction in which its form varies, and on the
/// sign.
class RowSearch {
public:
  RowSearch(const BandProblem &Problem, ProgramSolver Solve)
      : Problem(Problem), Solve(Solve) {}

  void explore(const RowProgram &Program);

  std::optional<Row> Best;

private:
  void branchOn(unsigned Which, RowProgram Program);

  const BandProblem &Problem;
  ProgramSolver Solve;
  IntVector BestCost;
  unsigned ProgramsLeft = 100;
};

} // namespace

void RowSearch::explore(const RowProgram &Program) {
  if (ProgramsLeft == 0 || (Best && BestCost.empty()))
    return;
  --ProgramsLeft;
  Solution S = Solve(Program);
  if (!S)
    return;
  IntVector Cost;
  for (const LinearExpr &Objective : Program.objectives())
    Cost.push_back(S[Objective]);
  if (Best && Cost >= BestCost)
    return;
  Row Found = Program.extract(S);
  for (const auto &[Which, Form] : Found)
    if (Problem.mustGain(Which) && !Problem.gains(Which, Form.Iterators))
      return branchOn(Which, Program);
  if (Problem.separates(Found))
    return;
  Best = std::move(Found);
  BestCost = std::move(Cost);
}

void RowSearch::branchOn(unsigned Which, RowProgram Program) {
  for (const IntVector &Direction : Problem.Free.at(Which)) {
    LinearExpr Slope = dot(Program.form(Which).Iterators, Direction);
    for (int64_t Sign : {1, -1}) {
      RowProgram Branch = Program;
      Branch.requireNonNegative(Sign * Slope - 1);
      explore(Branch);
    }
    Program.requireZero(Slope);
  }
}

static std::optional<Row> search(const BandProblem &Problem,
                                 const RowProgram &Program,
                                 ProgramSolver Solve) {
  RowSearch Search(Problem, Solve);
  Search.explore(Program);
  return std::move(Search.Best);
}

/// Bounds the distances of each cone by its own multiple of the problem's size
/// plus a common constant, and minimises these. A generator's largest entry
/// stands for the size, so that unbounded domains have a bound too.
static void minimizeDistances(const BandProblem &Problem, RowProgram &Program) {
  LinearExpr Growth, Offset = Program.addVariable();
  for (const DependenceCone &Cone : Problem.Cones) {
    LinearExpr Factor = Program.addVariable();
    Growth.add(Factor);
    for (const IntVector &G : Cone.Points) {
      int64_t Size = maxNorm(G);
      if (G[0] != 0 && Size <= ShortDistance * G[0])
        Size = 0;
      Program.requireNonNegative(Size * Factor + G[0] * Offset -
                                 Program.distanceAt(Cone, G));
    }
  }
  Program.minimize(Growth);
  Program.minimize(Program.reversalNorm());
  Program.minimize(Program.parameterNorm());
  Program.minimize(Offset);
}

/// Without a limit, a loop of constant extent could be skewed by all of it.
static void limitSkew(const BandProblem &Problem,
                      llvm::ArrayRef<LinearExpr> Slopes, RowProgram &Program) {
  for (const LinearExpr &Slope : Slopes)
    Program.requireNonNegative(maxSkew(Problem.Statements.size()) -
                               Slope.magnitude());
}

static std::optional<Row> findExactRow(const BandProblem &Problem,
                                       int64_t &Allowance) {
  RowProgram Program(Problem.M, Problem.Statements, Problem.Cones,
                     Problem.Sizes);
  for (const DependenceCone &Cone : Problem.Cones)
    Program.requireDistance(Cone, 0);
  for (unsigned Which : Problem.Statements)
    limitSkew(Problem, Program.form(Which).Iterators, Program);
  minimizeDistances(Problem, Program);
  Program.minimize(Program.iteratorNorm());
  Program.minimize(Program.constantNorm());
  return search(Problem, Program, [&](const RowProgram &P) {
    return Allowance > 0 ? P.solveIntegerWithin(Allowance) : Solution();
  });
}

static std::optional<Row> findSharedRow(const BandProblem &Problem) {
  SharedSlopes Shared(Problem.M, Problem.Statements, Problem.Cones);
  RowProgram Program = Shared.program();
  limitSkew(Problem, Program.sharedSlopes(), Program);
  std::optional<Row> Found = search(
      Problem, Program, [&](const RowProgram &P) { return Shared.solve(P); });
  if (!Found || !chooseShifts(Problem, *Found) || Problem.separates(*Found))
    return std::nullopt;
  return Found;
}

static std::optional<Row> findApproximateRow(const BandProblem &Problem,
                                             RowStatistics &Counts) {
  if (std::optional<Row> Found = findSharedRow(Problem)) {
    ++Counts.SharedSlopes;
    return Found;
  }
  RowProgram Program =
      RowProgram::withNonNegativeSlopes(Problem.M, Problem.Statements);
  for (const DependenceCone &Cone : Problem.Cones)
    Program.requireDistance(Cone, 0);
  for (const ShrinkingRule &Rule : ShrinkingRules)
    if (std::optional<Row> Found =
            search(Problem, Program, [&](const RowProgram &P) {
              return Rule.solve(P, Problem.Statements.size());
            })) {
      ++(Counts.*Rule.Count);
      return Found;
    }
  return std::nullopt;
}

/// Whether the dependences of some statement on itself already keep it from
/// gaining. That ends most bands, and is far cheaper than a search.
static bool isBlocked(const BandProblem &Problem) {
  return llvm::any_of(Problem.Cones, [&](const DependenceCone &Cone) {
    if (Cone.Source != Cone.Sink || !Problem.mustGain(Cone.Source))
      return false;
    RowProgram Program = RowProgram::withSharedSlopes(Problem.M, Cone.Source);
    Program.requireDistance(Cone, 0);
    return llvm::all_of(
        Problem.Free.at(Cone.Source), [&](const IntVector &Direction) {
          return llvm::all_of(std::array{1, -1}, [&](int64_t Sign) {
            LinearProgram Gaining = Program;
            Gaining.requireNonNegative(
                Sign * dot(Program.sharedSlopes(), Direction) - 1);
            return Gaining.solveRational().Status == Solution::Infeasible;
          });
        });
  });
}

std::optional<Row> isochron::findSkewedRow(const BandProblem &Problem,
                                           bool Approximate,
                                           RowStatistics &Counts) {
  if (isBlocked(Problem))
    return std::nullopt;
  // All the bands of a nest share one allowance.
  constexpr int64_t WorkPerNest = 50'000'000, WorkPerStatement = 1'000'000;
  int64_t Total =
      WorkPerNest +
      WorkPerStatement * static_cast<int64_t>(Problem.M.Statements.size());
  int64_t Allowance = Total - Counts.ExactBandWork;
  if (Approximate || Allowance <= 0 ||
      Problem.Statements.size() > FewStatements)
    if (std::optional<Row> Found = findApproximateRow(Problem, Counts))
      return Found;
  if (Problem.Statements.size() > MaxExactStatements || Allowance <= 0)
    return std::nullopt;
  ++Counts.ExactAttempts;
  std::optional<Row> Found = findExactRow(Problem, Allowance);
  Counts.ExactBandWork = Total - Allowance;
  Counts.Exact += Found ? 1 : 0;
  return Found;
}
