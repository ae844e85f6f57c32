/// \file
/// Replaces polyhedra by sub-polyhedra with two variables per inequality
/// (Upadrasta and Cohen, "Potential and challenges of two-variable-per-
/// inequality sub-polyhedral compilation"). Sets of schedules may only shrink
/// and dependences may only grow.
#ifndef ISOCHRON_SOLVER_APPROXIMATION_H
#define ISOCHRON_SOLVER_APPROXIMATION_H

#include "isochron/Solver/DifferenceSystem.h"
#include "isochron/Solver/Farkas.h"
#include "isochron/Solver/TwoVariable.h"

namespace isochron {

/// Returns a system inside that of \p Program. Where k > 2 terms must sum to b,
/// every two of them must sum to 2b / k.
TwoVariableSystem shrinkByMedian(const LinearProgram &Program);

/// From which end a constraint's positive and negative terms are matched.
enum class Pairing : uint8_t { FromFirst, FromLast };

/// Returns differences whose non-negative solutions satisfy \p Program. Each
/// constraint is written as a sum of differences, a variable left over being
/// paired with zero, and none of them may be negative: 2x - y - z >= 1 becomes
/// x - y >= 0 and x - z >= 1. Zero is one more variable, the last.
std::vector<Difference> shrinkByPairing(const LinearProgram &Program,
                                        Pairing Order);

/// The least integer point of the first pairing that has one. These two ignore
/// the objectives, and their failure proves nothing about \p Program.
Solution solveByPairing(const LinearProgram &Program);

/// A point of the median system; an integer one if that is an octagon.
Solution solveByMedian(const LinearProgram &Program);

/// What to do with the parameters, which are a polyhedron's first dimensions.
/// By default they are unbounded variables like the others.
struct ParameterUse {
  /// The values of the first parameters, where they are known.
  IntVector Fixed;
  /// This many are left out of the result, which holds for all their values.
  unsigned NumEliminated = 0;
};

/// Returns a polyhedron of shape \p Wanted that contains the integer points of
/// \p P, or nothing if isl fails. Each bound is tight on \p P, up to rounding.
/// A TVPI result is the octagon plus, for every two terms of a constraint, the
/// bound on their sum (after Simon, King and Howe).
std::optional<Polyhedron> enlarge(isl::ctx Ctx, Polyhedron P, Shape Wanted,
                                  const ParameterUse &Parameters = {});

} // namespace isochron

#endif
