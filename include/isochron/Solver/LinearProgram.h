/// \file
/// Exact lexicographic linear and integer programming.
#ifndef ISOCHRON_SOLVER_LINEARPROGRAM_H
#define ISOCHRON_SOLVER_LINEARPROGRAM_H

#include "isochron/Solver/Vector.h"

namespace isochron {

/// A constant plus a sum of multiples of variables.
struct LinearExpr {
  using Term = std::pair<unsigned, int64_t>;
  /// Variable and non-zero coefficient, by ascending variable.
  llvm::SmallVector<Term, 4> Terms;
  int64_t Constant = 0;

  LinearExpr(int64_t Constant = 0) : Constant(Constant) {}

  /// Adds \p Factor times \p Other.
  LinearExpr &add(const LinearExpr &Other, int64_t Factor = 1);

  /// The sum of the variables, each times the magnitude of its coefficient. Of
  /// a signed variable it is, once minimised, the absolute value.
  LinearExpr magnitude() const;

  friend LinearExpr operator+(LinearExpr A, const LinearExpr &B) {
    return A.add(B);
  }
  friend LinearExpr operator-(LinearExpr A, const LinearExpr &B) {
    return A.add(B, -1);
  }
  friend LinearExpr operator*(int64_t Factor, const LinearExpr &A) {
    return LinearExpr().add(A, Factor);
  }
};

/// The sum of each of \p Unknowns times its factor.
LinearExpr dot(llvm::ArrayRef<LinearExpr> Unknowns,
               llvm::ArrayRef<int64_t> Factors);

struct Solution {
  enum Outcome : uint8_t { Found, Infeasible, OutOfBudget };

  Outcome Status = OutOfBudget;
  /// The value of each variable is its numerator over Denominator.
  std::vector<int64_t> Numerators;
  int64_t Denominator = 1;

  explicit operator bool() const { return Status == Found; }

  /// The value of \p E, times Denominator.
  int64_t operator[](const LinearExpr &E) const;
};

/// Minimises its objectives, one after another, and then its variables, in the
/// order of their creation. Variables are non-negative and so are the
/// objectives' coefficients, so a program is never unbounded. Arithmetic is
/// exact; numbers that outgrow 64 bits count as running out of budget.
class LinearProgram {
public:
  LinearExpr addVariable();

  /// The difference of two new variables. Ties go to the positive value.
  LinearExpr addSignedVariable();

  void requireNonNegative(LinearExpr E);
  void requireZero(const LinearExpr &E);
  void minimize(LinearExpr Objective);

  Solution solveRational() const;

  /// Ties between integer points are broken in a fixed but unspecified way. If
  /// the budget runs out after an integer point was found, returns the best
  /// one so far.
  Solution solveInteger() const;
  /// The same within \p Allowance, from which it takes the operations it uses.
  Solution solveIntegerWithin(int64_t &Allowance) const;

  /// For programs whose solutions stay solutions when multiplied: the integer
  /// optimum if the budget allows, otherwise the rational one, scaled.
  Solution solveScalable() const;

  /// Each goal lists expressions that no solution makes negative. Returns, per
  /// goal, whether some solution makes all of them positive; nothing if the
  /// budget runs out. Solutions must add up, so that one attains all such
  /// goals.
  std::optional<std::vector<bool>>
  findAttainable(llvm::ArrayRef<std::vector<LinearExpr>> Goals) const;

  unsigned numVariables() const { return NumVariables; }
  /// Expressions that must be non-negative.
  llvm::ArrayRef<LinearExpr> constraints() const { return Constraints; }
  llvm::ArrayRef<LinearExpr> objectives() const { return Objectives; }

private:
  unsigned NumVariables = 0;
  std::vector<LinearExpr> Constraints, Objectives;
};

} // namespace isochron

#endif
