/// \file
/// Prices one statement in the registers and pipelines of a core, and decides
/// what it keeps in registers, packs and prefetches.
#ifndef ISOCHRON_LIB_MAPPING_KERNEL_H
#define ISOCHRON_LIB_MAPPING_KERNEL_H

#include "Walk.h"

namespace isochron {

struct Kernel {
  /// Over a whole run of the nest.
  double Cycles = 0;
  /// Starting the innermost loop costs as much as so many of its values do.
  double StartUpLength = 0;
  /// Its innermost loop has an access whose lanes are far apart.
  bool IsScattered = false;
  /// A carried chain keeps it from the lanes, or from their full speed.
  bool IsLatencyBound = false;
  /// Stores, each with the position in Walk::Loops of the loop that keeps it.
  llvm::SmallVector<std::pair<unsigned, unsigned>, 1> Kept;
  llvm::SmallVector<unsigned, 2> Packed;
  /// Accesses that would gain from being fetched ahead.
  llvm::SmallVector<unsigned, 4> Streams;
};

/// \p W must hold a loop for every row of statement \p Which.
Kernel designKernel(const LoopSpace &Space, unsigned Which, const Walk &W);

} // namespace isochron

#endif
