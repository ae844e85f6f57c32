/// \file
/// What guards call to inspect memory. Like Tiles.h, it includes no header.
#ifndef ISOCHRON_RUNTIME_FOOTPRINTS_H
#define ISOCHRON_RUNTIME_FOOTPRINTS_H

#include "isochron/Runtime/Tiles.h"

namespace isochron::runtime {

constexpr int MaxFootprintRank = 12;

/// The cells of an array with subscripts in a box. Every field is 64 bits wide.
struct Footprint {
  struct Dimension {
    Int Stride;
    Int Low, High; ///< Inclusive.
    Int LoadsPointer;
  };

  const char *Base;
  Int IsWritten;
  Int ElementBytes;
  Int Rank;
  Dimension Dimensions[MaxFootprintRank];
};

extern "C" {

/// Returns 1 if no written row of \p Arrays overlaps another row or a table. A
/// row is the span of the dimensions after the last pointer. Returns 0 if that
/// is false or memory runs out. Leaves errno alone.
Int isochron_are_disjoint(const Footprint *Arrays, Int Count);

/// Stores the least and the greatest integer in \p Array in \p Range; 0 and -1
/// if it is empty.
void isochron_find_range(const Footprint *Array, Int IsSigned, Int *Range);
}

} // namespace isochron::runtime

#endif
