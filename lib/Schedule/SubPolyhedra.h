/// \file
/// The rules that shrink a Farkas system, and the sizes up to which each way of
/// solving one is worth its time.
#ifndef ISOCHRON_LIB_SCHEDULE_SUBPOLYHEDRA_H
#define ISOCHRON_LIB_SCHEDULE_SUBPOLYHEDRA_H

#include "isochron/Schedule/Statistics.h"
#include "isochron/Solver/Approximation.h"

namespace isochron {

constexpr size_t MaxExactStatements = 40;

/// The largest coefficient worth having. Each statement on a cycle may add to
/// the skew.
constexpr int64_t maxSkew(size_t NumStatements) {
  return static_cast<int64_t>(8 + 4 * NumStatements);
}

struct ShrinkingRule {
  Solution (*Solver)(const LinearProgram &);
  size_t MaxStatements;
  unsigned RowStatistics::*Count;

  /// An integer solution of a program whose solutions stay so when multiplied.
  /// No rule minimises coefficients, so a point with large ones is rejected.
  Solution solve(const LinearProgram &Program, size_t NumStatements) const {
    if (NumStatements > MaxStatements)
      return {Solution::OutOfBudget};
    Solution S = Solver(Program);
    S.Denominator = 1;
    if (maxNorm(S.Numerators) > maxSkew(NumStatements))
      return {Solution::OutOfBudget};
    return S;
  }
};

inline constexpr ShrinkingRule ShrinkingRules[] = {
    {solveByPairing, SIZE_MAX, &RowStatistics::Pairing},
    {solveByMedian, 4, &RowStatistics::Median}};

} // namespace isochron

#endif
