/// \file
/// Lets sweeps that read a pivot row and overwrite all rows, as in
/// Floyd-Warshall or Gauss-Jordan, be tiled across their pivots.
#ifndef ISOCHRON_DEPENDENCE_PIVOTBLOCKS_H
#define ISOCHRON_DEPENDENCE_PIVOTBLOCKS_H

#include "isochron/Model/Model.h"

namespace isochron {

/// Takes the pivots in blocks, and has the rows outside a block read copies of
/// the pivot rows:
///
///   for k, i, j: a[i][j] = f(a[i][j], a[k][j]);
///
/// becomes
///
///   for each block, for k in it:
///     for j: before[k][j] = a[k][j];
///     for i above the block, j: a[i][j] = f(a[i][j], before[k][j]);
///     for i in the block, j:    a[i][j] = f(a[i][j], a[k][j]);
///     for j: after[k][j] = a[k][j];
///     for i below the block, j: a[i][j] = f(a[i][j], after[k][j]);
///
/// The order is the same, but no row outside the block now holds up the next
/// pivot. If those rows read a pivot column too, their columns are divided
/// likewise. Out of budget, \p M stays as it was.
void blockPivots(Model &M);

} // namespace isochron

#endif
