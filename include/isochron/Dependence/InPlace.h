/// \file
/// Keeps a sum in the cell where it will end up.
#ifndef ISOCHRON_DEPENDENCE_INPLACE_H
#define ISOCHRON_DEPENDENCE_INPLACE_H

#include "isochron/Model/Model.h"

namespace isochron {

/// A factorisation can be tiled only along its sums, so that their privatised
/// scalars would take as much memory again as the matrix.
///
///   for i, j: { s[i][j] = a[i][j];
///               for k: s[i][j] -= a[i][k] * a[k][j];
///               a[i][j] = s[i][j] / d; }
///
/// becomes
///
///   for i, j: { for k: a[i][j] -= a[i][k] * a[k][j];
///               a[i][j] = a[i][j] / d; }
///
/// It applies if the sum reads the array, the results go along its rows, and
/// nothing touches a cell while a sum is in it. Out of budget, \p M stays
/// valid.
void accumulateInPlace(Model &M);

} // namespace isochron

#endif
