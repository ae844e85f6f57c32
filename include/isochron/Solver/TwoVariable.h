/// \file
/// Systems with at most two variables per inequality (TVPI), and the simpler
/// shapes among them. Variables may take either sign.
#ifndef ISOCHRON_SOLVER_TWOVARIABLE_H
#define ISOCHRON_SOLVER_TWOVARIABLE_H

#include "isochron/Solver/LinearProgram.h"
#include "isochron/Solver/Rational.h"

namespace isochron {

/// Each shape includes the ones before it. Projection and closure keep a system
/// in its shape.
enum class Shape : uint8_t {
  Interval,   ///< +-x + c >= 0
  Difference, ///< x - y + c >= 0
  Octagon,    ///< +-x +- y + c >= 0, also called UTVPI
  Tvpi,       ///< ax + by + c >= 0
};

class TwoVariableSystem {
public:
  /// A x[X] + B x[Y] + C >= 0. In a system A is 1 or -1, and either X < Y or B
  /// is zero and Y is X.
  struct Inequality {
    unsigned X = 0, Y = 0;
    Rational A, B, C;
  };

  explicit TwoVariableSystem(unsigned NumVariables)
      : NumVariables(NumVariables) {}

  void add(Inequality New);

  unsigned numVariables() const { return NumVariables; }
  llvm::ArrayRef<Inequality> inequalities() const { return Inequalities; }
  /// Whether an inequality without variables was false.
  bool isContradictory() const { return IsContradictory; }
  Shape shape() const;

  /// Projects \p Variable out, over the rationals, by Fourier-Motzkin. It keeps
  /// its number and becomes unconstrained.
  void eliminate(unsigned Variable);

  /// Adds the inequalities that make those on any two variables describe the
  /// projection onto them.
  void close();

  /// A rational point, by Hochbaum and Naor's method.
  Solution solveRational() const;

  /// An integer point of an octagon, by Bellman-Ford and rounding.
  Solution solveOctagon() const;

private:
  /// Leaves, of the bounds on one variable in terms of another, those that are
  /// the tightest somewhere.
  void prune();
  /// The values of \p Variable at which the tightest bound on another changes.
  std::vector<Rational> findBreakpoints(unsigned Variable) const;
  /// Drops the bounds in terms of \p Variable that are not the tightest when it
  /// is \p Value.
  void keepTightestAt(unsigned Variable, const Rational &Value);
  void confine(unsigned Variable);

  unsigned NumVariables;
  std::vector<Inequality> Inequalities;
  bool IsContradictory = false;
};

} // namespace isochron

#endif
