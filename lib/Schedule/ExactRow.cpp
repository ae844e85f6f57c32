/// \file
/// Finds a row of a permutable band by integer programming: the least bound on
/// the distances, then the smallest coefficients.
#include "BandProblem.h"
#include "isochron/Schedule/RowProgram.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace isochron;

namespace {

/// That a statement gains a dimension is not a convex condition, so the search
/// branches on the first free direction in which its form varies, and on the
/// sign.
class RowSearch {
public:
  explicit RowSearch(const BandProblem &Problem) : Problem(Problem) {}

  void explore(const RowProgram &Program);

  std::optional<Row> Best;

private:
  void branchOn(unsigned Which, RowProgram Program);

  const BandProblem &Problem;
  IntVector BestCost;
  unsigned ProgramsLeft = 100;
};

} // namespace

void RowSearch::explore(const RowProgram &Program) {
  if (ProgramsLeft == 0)
    return;
  --ProgramsLeft;
  Solution S = Program.solveInteger();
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
    LinearExpr Slope;
    for (auto [Coefficient, Step] :
         llvm::zip_equal(Program.form(Which).Iterators, Direction))
      Slope.add(Coefficient, Step);
    for (int64_t Sign : {1, -1}) {
      RowProgram Branch = Program;
      Branch.requireNonNegative(Sign * Slope - 1);
      explore(Branch);
    }
    Program.requireZero(Slope);
  }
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

std::optional<Row> isochron::findExactRow(const BandProblem &Problem) {
  RowProgram Program(Problem.M, Problem.Statements, Problem.Cones,
                     Problem.Sizes);
  for (const DependenceCone &Cone : Problem.Cones)
    Program.requireDistance(Cone, 0);
  // Each statement on a cycle may add to the skew. Without a limit, a loop of
  // constant extent could be skewed by all of it.
  auto MaxSkew = static_cast<int64_t>(8 + 4 * Problem.Statements.size());
  for (unsigned Which : Problem.Statements)
    for (const LinearExpr &Coefficient : Program.form(Which).Iterators)
      Program.requireNonNegative(MaxSkew - Coefficient.magnitude());
  minimizeDistances(Problem, Program);
  Program.minimize(Program.iteratorNorm());
  Program.minimize(Program.constantNorm());

  RowSearch Search(Problem);
  Search.explore(Program);
  return Search.Best;
}
