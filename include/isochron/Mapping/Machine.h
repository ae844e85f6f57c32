/// \file
/// What the cost model knows of the target.
#ifndef ISOCHRON_MAPPING_MACHINE_H
#define ISOCHRON_MAPPING_MACHINE_H

#include <cstdint>

namespace isochron {

struct Machine {
  /// The widest vector that the target runs natively.
  unsigned VectorBits = 128;
  unsigned VectorRegisters = 16;
  bool HasFusedMultiplyAdd = false;
  /// The narrowest element with masked vector loads and stores; 0 if none has.
  unsigned MinMaskedBits = 0;
  int64_t L1Bytes = 32 << 10;
  int64_t L2Bytes = 512 << 10;
  int64_t LineBytes = 64;
  /// The sizes of the caches are a guess, which the program corrects.
  bool MeasuresCaches = true;

  bool hasMasksFor(unsigned ElementBits) const {
    return MinMaskedBits != 0 && ElementBits >= MinMaskedBits;
  }
};

} // namespace isochron

#endif
