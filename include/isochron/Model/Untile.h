/// \file
/// Undoes tiling that was done by hand, so that the mapper can choose its own.
#ifndef ISOCHRON_MODEL_UNTILE_H
#define ISOCHRON_MODEL_UNTILE_H

#include "isochron/Model/Model.h"

namespace isochron {

struct UntiledModel {
  Model M;
  /// Its order, as a time for each instance of the tiled model.
  std::vector<isl::map> Times;
};

/// Removes the loops that only count blocks of inner loops:
///
///   for b: for j: for i in block b: S(i, j);
///
/// becomes
///
///   for j: for i: S(i, j);
///
/// That is another order, which the caller must check. Returns nothing if there
/// is no such loop, or the budget runs out.
std::optional<UntiledModel> untile(const Model &M);

} // namespace isochron

#endif
