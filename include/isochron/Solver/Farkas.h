/// \file
/// Farkas' lemma, with the multipliers eliminated.
///
/// An affine function is non-negative on a polyhedron exactly if it is so at
/// every vertex and does not decrease along any ray. The generators of a
/// polyhedron are therefore the linear constraints on such a function's
/// coefficients. For 0 <= i <= n, over (1, n, i), they are the vertex (1, 0, 0)
/// and the rays (0, 1, 0) and (0, 1, 1): c + a n + b i is non-negative if
/// c >= 0, a >= 0 and a + b >= 0.
#ifndef ISOCHRON_SOLVER_FARKAS_H
#define ISOCHRON_SOLVER_FARKAS_H

#include "isochron/Isl/Context.h"
#include "isochron/Solver/Vector.h"

namespace isochron {

/// The points x at which (1, x) . Row is zero for each of Equalities and
/// non-negative for each of Inequalities.
struct Polyhedron {
  unsigned Dimension = 0;
  std::vector<IntVector> Equalities, Inequalities;
};

/// (d, x) is the vertex x / d if d is positive and the ray x if d is zero. A
/// line is two opposite rays. Entries are below 2^31 in magnitude.
using Generators = std::vector<IntVector>;

/// Returns polyhedra, over the parameters and then the dimensions, whose union
/// contains \p Set. They lack its existential variables, and the bounds that
/// are so large that they stand for the ranges of integer types. Returns
/// nothing if isl fails.
std::optional<std::vector<Polyhedron>> toPolyhedra(const isl::set &Set);

/// The integer points of \p P.
isl::basic_set toBasicSet(isl::ctx Ctx, const Polyhedron &P);

/// The same in \p Space, whose parameters are the first dimensions of \p P.
isl::basic_set toBasicSet(const isl::space &Space, const Polyhedron &P);

/// Returns the generators of \p P, sorted; none if it is empty. Returns nothing
/// if there are too many or an entry is too large. Results are cached by
/// content, so statements of one shape share them.
std::optional<Generators> findGenerators(const Polyhedron &P);

/// The generators of the convex hull of \p Pieces.
std::optional<Generators> findHullGenerators(llvm::ArrayRef<Polyhedron> Pieces);

/// Returns \p Given without the generators that the others imply.
Generators removeRedundant(Generators Given);

} // namespace isochron

#endif
