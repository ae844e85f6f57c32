/// \file
/// Recovers dimensions and subscripts from byte offsets.
#ifndef ISOCHRON_LIFT_SHAPE_H
#define ISOCHRON_LIFT_SHAPE_H

#include "Spaces.h"

namespace isochron::lift {

struct Shape {
  struct Dimension {
    Polynomial Stride; ///< In bytes; invariant.
    /// Affine; one for each offset given.
    std::vector<Polynomial> Subscripts;
  };
  /// An invariant part of every offset.
  Polynomial Origin;
  /// Outermost first.
  std::vector<Dimension> Dimensions;
};

struct ShapeEvidence {
  /// Free of data, each with the block where it is used.
  std::vector<Polynomial> Offsets;
  std::vector<const llvm::BasicBlock *> Places;
  std::set<int64_t> RowSizes;
  int64_t ElementBytes = 1;
  bool AllowsOrigin = true;
};

/// Writes each offset as the origin plus the subscripts times the strides.
///
/// That always holds. The rest is a guess, which a guard checks: that distinct
/// subscripts give distinct offsets. From 8*(i*n + j) and 8*(i*n + n - 1) it
/// makes [i][j] and [i][n - 1], with the strides 8*n and 8.
Shape recoverShape(const ShapeEvidence &Evidence, Evaluator &Values,
                   Spaces &Isl);

} // namespace isochron::lift

#endif
