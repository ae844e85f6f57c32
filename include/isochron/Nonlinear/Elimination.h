/// \file
/// Fourier-Motzkin elimination and the simplex method for inequalities P >= 0
/// that are linear in the unknowns, with polynomials in the parameters as
/// coefficients. Variables number the parameters first.
#ifndef ISOCHRON_NONLINEAR_ELIMINATION_H
#define ISOCHRON_NONLINEAR_ELIMINATION_H

#include "isochron/Nonlinear/Cases.h"
#include "isochron/Nonlinear/ScanTree.h"

namespace isochron {

struct ParametricSystem {
  unsigned Parameters = 0, Unknowns = 0;
  std::vector<ExactPolynomial> Inequalities;

  bool isLinear(const ExactPolynomial &P) const;
  /// The coefficient of each unknown in \p P, and then the rest.
  std::vector<ExactPolynomial> rowOf(const ExactPolynomial &P) const;
};

/// Returns a loop nest for each case, which runs statement 0 on the integer
/// solutions in lexicographic order. For 0 <= p*x <= 9 and p != 0:
///
///   if p >= 1:  for x from 0 to 9/p
///   if p <= -1: for x from 9/p to 0
llvm::Expected<ScanTree> scanByElimination(const ParametricSystem &System,
                                           const SignFormula &Context,
                                           Allowance &Work);

struct RationalVector {
  std::vector<ExactPolynomial> Numerators;
  /// Positive.
  ExactPolynomial Denominator = 1;
};

/// The lexicographically least non-negative rational solution in the case that
/// \p Signs is in, if there is one.
std::optional<RationalVector> findLeastSolution(const ParametricSystem &System,
                                                SignOracle &Signs);

} // namespace isochron

#endif
