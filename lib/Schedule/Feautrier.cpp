#include "isochron/Schedule/Feautrier.h"
#include "TimeRow.h"
#include "isochron/Schedule/RowProgram.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using llvm::ArrayRef;
using llvm::Expected;

/// Larger parts are split into strongly connected components first. That keeps
/// the programs small and costs no parallelism.
static constexpr unsigned MaxJointStatements = 8;

static llvm::Error outOfBudget() {
  return refuse("Feautrier's scheduler exceeded its budget");
}

/// Makes the row carry every cone that any legal row does. Returns whether
/// there is one.
static Expected<bool> requireProgress(RowProgram &Program,
                                      ArrayRef<DependenceCone> Cones) {
  std::vector<std::vector<LinearExpr>> AtVertices;
  for (const DependenceCone &Cone : Cones) {
    Program.requireDistance(Cone, 0);
    AtVertices.emplace_back();
    for (const IntVector &G : Cone.Points)
      if (G[0] != 0)
        AtVertices.back().push_back(Program.distanceAt(Cone, G));
  }
  std::optional<std::vector<bool>> Carried = Program.findAttainable(AtVertices);
  if (!Carried)
    return outOfBudget();
  for (auto [Which, Distances] : llvm::enumerate(AtVertices))
    if ((*Carried)[Which])
      for (const LinearExpr &Distance : Distances)
        Program.requireNonNegative(Distance - 1);
  return llvm::is_contained(*Carried, true);
}

/// Whether the latency can be bounded along the ray \p G: some parameter with a
/// coefficient grows, and none shrinks.
static bool isSizeRay(const RowProgram::Form &F, ArrayRef<int64_t> G) {
  bool Grows = false;
  for (auto [Coefficient, Step] : llvm::zip(F.Parameters, G.drop_front())) {
    if (Step < 0)
      return false;
    Grows |= Step > 0 && !Coefficient.Terms.empty();
  }
  return Grows;
}

/// Requires 0 <= row <= u . parameters + w, and minimises (u, w).
static void minimizeLatency(const Model &M, ArrayRef<unsigned> Statements,
                            ArrayRef<int64_t> Sizes, RowProgram &Program) {
  // w, then u.
  std::vector<LinearExpr> Bound(1 + M.numParameters() + Sizes.size());
  for (LinearExpr &Coefficient : Bound)
    Coefficient = Program.addVariable();
  for (unsigned Which : Statements)
    for (const IntVector &G :
         findDomainGenerators(M, Which, Sizes).value_or(Generators())) {
      if (G[0] == 0 && !isSizeRay(Program.form(Which), G))
        continue;
      LinearExpr Time = Program.valueAt(Which, G);
      Program.requireNonNegative(dot(Bound, G) - Time);
      Program.requireNonNegative(std::move(Time));
    }
  LinearExpr Growth;
  for (const LinearExpr &Coefficient : llvm::drop_begin(Bound))
    Growth.add(Coefficient);
  Program.minimize(Growth);
  Program.minimize(Bound.front());
}

/// Returns no rows if none makes progress.
static Expected<std::vector<Row>> findRow(const Model &M, const Part &P,
                                          ArrayRef<int64_t> Sizes) {
  Expected<std::vector<DependenceCone>> Cones = computeCones(M, P.Deps, Sizes);
  if (!Cones)
    return Cones.takeError();
  dropRepeats(*Cones);
  RowProgram Program(M, P.Statements, *Cones, Sizes);
  Expected<bool> Progresses = requireProgress(Program, *Cones);
  if (!Progresses)
    return Progresses.takeError();
  if (!*Progresses)
    return std::vector<Row>();
  minimizeLatency(M, P.Statements, Sizes, Program);
  Program.minimize(Program.iteratorNorm());
  Program.minimize(Program.parameterNorm());
  Program.minimize(Program.constantNorm());
  Solution S = Program.solveScalable();
  if (!S || maxNorm(S.Numerators) > INT32_MAX)
    return outOfBudget();
  return std::vector{Program.extract(S)};
}

Expected<ScheduleNode> isochron::chooseFeautrierRow(const Model &M,
                                                    const Part &P) {
  if (P.Deps.empty())
    return ScheduleNode();
  IntVector Sizes = findSizes(M, P.Statements);
  Expected<std::vector<Row>> Rows = findRow(M, P, Sizes);
  if (Rows && Rows->empty() && !Sizes.empty())
    Rows = findRow(M, P, {});
  if (!Rows)
    return Rows.takeError();
  if (Rows->empty())
    return refuse("no affine schedule orders the dependences of " +
                  M.Statements[P.Deps.front().Sink].Name);
  return ScheduleNode{ScheduleNode::Band, {}, std::move(*Rows)};
}

Expected<ScheduleNode>
isochron::findFeautrierSchedule(const Model &M, ArrayRef<Dependence> Deps) {
  return growTree(
      M, {allStatements(M), Deps.vec()},
      [&](const Part &P) { return chooseFeautrierRow(M, P); },
      MaxJointStatements);
}
