/// \file
/// Finds the arrays whose rows each are a fixed amount longer or shorter than
/// the one before, as those of a packed triangle are.
#ifndef ISOCHRON_LIFT_PACKED_H
#define ISOCHRON_LIFT_PACKED_H

#include "Spaces.h"

namespace isochron::lift {

/// The cell [r][c] lies Origin + Stride * r + Growth * r * (r - 1) / 2 bytes,
/// and then c elements, past the root.
struct PackedArray {
  struct Cell {
    llvm::Instruction *Access = nullptr;
    Address AsWritten;
    Polynomial Row, Column;
  };
  Polynomial Origin, Stride;
  int64_t Growth = 0;
  std::vector<Cell> Cells;
};

/// From a[i * (i + 1) / 2 + j] and a[j * (j + 1) / 2 + j], with 0 <= j <= i,
/// makes a[i][j] and a[j][j].
///
/// The cells in use lie in memory in the order of their subscripts, so no two
/// coincide. What is needed for that, if anything, is excluded in \p Isl.
std::vector<PackedArray> findPackedArrays(Scratch &Nest, Evaluator &Values,
                                          Spaces &Isl);

} // namespace isochron::lift

#endif
