#include "isochron/Schedule/Tvpi.h"
#include "SharedSlopes.h"
#include "SubPolyhedra.h"
#include "TimeRow.h"
#include "isochron/Schedule/PermutableBand.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

using namespace isochron;
using llvm::ArrayRef;
using llvm::Expected;

static ScheduleNode bandOf(Row R) {
  return {ScheduleNode::Band, {}, {std::move(R)}};
}

/// A row that carries all of \p Cones, by the pairing or the median rule.
static std::optional<Row> carryAll(const Model &M, const Part &P,
                                   ArrayRef<DependenceCone> Cones,
                                   RowStatistics &Counts) {
  RowProgram Program = RowProgram::withNonNegativeSlopes(M, P.Statements);
  for (const DependenceCone &Cone : Cones)
    Program.requireDistance(Cone, 1);
  for (const ShrinkingRule &Rule : ShrinkingRules)
    if (Solution S = Rule.solve(Program, P.Statements.size())) {
      ++(Counts.*Rule.Count);
      return Program.extract(S);
    }
  return std::nullopt;
}

static Expected<ScheduleNode> chooseRow(const Model &M, const Part &P,
                                        RowStatistics &Counts) {
  if (P.Deps.empty())
    return ScheduleNode();
  Expected<std::vector<DependenceCone>> Cones =
      computeCones(M, P.Deps, findSizes(M, P.Statements));
  if (!Cones)
    return Cones.takeError();
  dropRepeats(*Cones);

  SharedSlopes Shared(M, P.Statements, *Cones);
  std::optional<Row> Partial = Shared.findTimeRow();
  if (!Partial || !Shared.carriesAll()) {
    if (std::optional<Row> Whole = carryAll(M, P, *Cones, Counts))
      return bandOf(std::move(*Whole));
    if (P.Statements.size() <= MaxExactStatements) {
      ++Counts.ExactAttempts;
      if (auto Exact = llvm::expectedToOptional(chooseFeautrierRow(M, P))) {
        ++Counts.Exact;
        return std::move(*Exact);
      }
    }
  }
  if (Partial) {
    ++Counts.SharedSlopes;
    return bandOf(std::move(*Partial));
  }
  std::vector<Row> Band = findPermutableBand(M, P.Statements, P.Deps, P.Outer,
                                             SchedulerKind::Tvpi, &Counts);
  if (Band.empty())
    return chooseFeautrierRow(M, P);
  return bandOf(std::move(Band.front()));
}

Expected<ScheduleNode> isochron::findTvpiSchedule(const Model &M,
                                                  ArrayRef<Dependence> Deps,
                                                  RowStatistics *Counts) {
  RowStatistics Unwanted;
  return growTree(M, {allStatements(M), Deps.vec()}, [&](const Part &P) {
    return chooseRow(M, P, Counts ? *Counts : Unwanted);
  });
}

Expected<ConstraintCensus>
isochron::countFarkasConstraints(const Model &M, ArrayRef<Dependence> Deps) {
  std::vector<unsigned> All = allStatements(M);
  IntVector Sizes = findSizes(M, All);
  Expected<std::vector<DependenceCone>> Cones = computeCones(M, Deps, Sizes);
  if (!Cones)
    return Cones.takeError();
  dropRepeats(*Cones);
  RowProgram Program(M, All, *Cones, Sizes);
  for (const DependenceCone &Cone : *Cones)
    Program.requireDistance(Cone, 0);
  std::set<llvm::SmallVector<LinearExpr::Term, 4>> Distinct;
  for (const LinearExpr &Constraint : Program.constraints())
    Distinct.insert(Constraint.Terms);
  // Each coefficient is the difference of two variables.
  auto HasTwo = [](const auto &Terms) { return Terms.size() <= 4; };
  return ConstraintCensus{
      static_cast<unsigned>(Distinct.size()),
      static_cast<unsigned>(llvm::count_if(Distinct, HasTwo))};
}
