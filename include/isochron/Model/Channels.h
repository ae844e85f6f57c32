/// \file
/// Joins a loop over pixels with the loop over each pixel's channels.
#ifndef ISOCHRON_MODEL_CHANNELS_H
#define ISOCHRON_MODEL_CHANNELS_H

#include "isochron/Model/Model.h"

namespace isochron {

/// Where all channels are treated alike, so that the lanes can run along a row
/// of bytes:
///
///   for x: for c in 0..2: b[x][c] = a[x - 1][c] + a[x + 1][c];
///
/// becomes
///
///   for z: b[0][z] = a[0][z - 3] + a[0][z + 3];
///
/// The order of the instances stays. Out of budget, so does \p M. Returns
/// whether it joined any loops.
bool joinChannels(Model &M);

} // namespace isochron

#endif
