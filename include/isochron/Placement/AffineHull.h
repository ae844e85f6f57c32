/// \file
/// The affine hulls of parametric sets, as matrices.
#ifndef ISOCHRON_PLACEMENT_AFFINEHULL_H
#define ISOCHRON_PLACEMENT_AFFINEHULL_H

#include "isochron/Isl/Context.h"
#include "isochron/Solver/Vector.h"

namespace isochron {

/// Vectors have entries for (1, parameters, dimensions).
struct AffineHull {
  /// An affine function is zero on the set if it is orthogonal to these.
  std::vector<IntVector> Span;
  /// It depends only on the parameters there if it is orthogonal to these. They
  /// are as many as the set has dimensions.
  std::vector<IntVector> Directions;
  /// It is constant there if it is orthogonal to these.
  std::vector<IntVector> Growth;
};

/// Fails if isl does or an entry overflows.
llvm::Expected<AffineHull> findAffineHull(const isl::set &Set);

} // namespace isochron

#endif
