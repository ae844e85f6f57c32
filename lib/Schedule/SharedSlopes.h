/// \file
/// Finds rows in which all statements have the same iterator coefficients, in
/// time near linear in the number of dependences.
///
/// Once those few coefficients X are fixed, the Farkas system is one of
/// difference bounds on the statements' constants. If Bellman-Ford finds them
/// infeasible, the cycle that it returns is a linear constraint on X alone, and
/// a tiny integer program proposes the next X. Unlike a rule that shrinks each
/// dependence's system by itself, this loses no row of that form, as long as
/// the vertices of the distances are integers.
#ifndef ISOCHRON_LIB_SCHEDULE_SHAREDSLOPES_H
#define ISOCHRON_LIB_SCHEDULE_SHAREDSLOPES_H

#include "isochron/Schedule/RowProgram.h"

namespace isochron {

class SharedSlopes {
public:
  /// \p Statements are ascending.
  SharedSlopes(const Model &M, llvm::ArrayRef<unsigned> Statements,
               llvm::ArrayRef<DependenceCone> Cones);

  /// The program over X, which minimises its norm.
  const RowProgram &program() const { return Master; }

  /// Solves \p Program, an extension of program(), for an X that has shifts.
  Solution solve(const RowProgram &Program);

  /// A row that carries as many cones as one of this form can, or nothing if it
  /// can carry none.
  std::optional<Row> findTimeRow();

  /// After findTimeRow, whether the row carries every cone.
  bool carriesAll() const;

private:
  /// One vertex of a cone's distances.
  struct Arc {
    unsigned From, To, Cone;
    IntVector Distance;
  };
  struct Cycle {
    LinearExpr Advance;
    std::vector<unsigned> Cones;
  };

  int64_t countCarried(const Cycle &C) const;
  bool giveUpNullCycles();

  std::vector<unsigned> Statements;
  RowProgram Master;
  std::vector<Arc> Arcs;
  std::vector<Cycle> Cycles;
  std::vector<bool> IsCarried;
  std::vector<int64_t> Shifts;
  unsigned RoundsLeft = 400;
};

} // namespace isochron

#endif
