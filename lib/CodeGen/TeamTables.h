/// \file
/// Describes a team's phases to the runtime, in the records of
/// Runtime/Phases.h.
#ifndef ISOCHRON_LIB_CODEGEN_TEAMTABLES_H
#define ISOCHRON_LIB_CODEGEN_TEAMTABLES_H

#include "Evaluator.h"
#include "Program.h"

namespace isochron {

class TeamTables {
public:
  /// Does the set algebra, so it must run under a budget.
  TeamTables(const Model &M, const Plan &P);

  bool hasTeam() const { return !Phases.empty(); }

  /// A TeamNest, an array of Axis, and the number of runs of phases.
  llvm::Constant *describeNest(llvm::IRBuilderBase &B,
                               llvm::Function *Body) const;
  llvm::Value *emitAxes(llvm::IRBuilderBase &B, Evaluator &Values) const;
  llvm::Value *emitSteps(llvm::IRBuilderBase &B, Evaluator &Values) const;

  /// A TeamPhase.
  llvm::Constant *describePhase(llvm::IRBuilderBase &B,
                                const PlanNode &Node) const;
  llvm::Value *emitOffset(Evaluator &Values, const PlanNode &Node) const;

private:
  struct Axis {
    Interval Ends;
    int64_t Grain = 1;
    bool IsUneven = false, IsHeavy = false;
  };

  void addToAxis(const PlanNode &Node);

  const Model &M;
  std::vector<PhaseSite> Phases;
  std::vector<unsigned> PhaseOf;
  std::vector<Axis> Axes;
  /// By the statement that spans it.
  std::map<unsigned, unsigned> AxisNumbers;
  /// The loops around the hottest statement's phase, and how many phases that
  /// are as deep have threads, or wait if that is more.
  llvm::SmallVector<Interval, 2> Loops;
  int64_t StepsPerTrip = 0;
};

} // namespace isochron

#endif
