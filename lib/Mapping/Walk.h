/// \file
/// A place in a loop nest that is being priced: the loops around it.
#ifndef ISOCHRON_LIB_MAPPING_WALK_H
#define ISOCHRON_LIB_MAPPING_WALK_H

#include "LoopSpace.h"
#include <cmath>

namespace isochron {

/// Cycles over a whole run of the nest.
struct Cost {
  double Compute = 0, Memory = 0;

  static Cost impossible() { return {HUGE_VAL, 0}; }
  bool isPossible() const { return Compute < HUGE_VAL; }
  /// Computation and transfers overlap, though not perfectly.
  double total() const {
    return std::max(Compute, Memory) + 0.35 * std::min(Compute, Memory);
  }
  Cost &operator+=(const Cost &Other) {
    Compute += Other.Compute;
    Memory += Other.Memory;
    return *this;
  }
};

struct LoopChoice {
  unsigned Row = 0;
  PlanNode::Stepping Step = PlanNode::Serial;
  unsigned Width = 1, VectorLength = 1;

  uint64_t bit() const { return uint64_t(1) << Row; }
};

struct EnclosingLoop : LoopChoice {
  /// The number of values that the row takes in one run of the loop.
  double Extent = 1;
  /// What is open on entry.
  const Patterns *Open = nullptr;
  bool HasOneStatement = false;
};

struct Walk {
  /// For each row, the values that it takes in one visit to this place.
  Vector Extents;
  /// For each cache level, whether its misses have been counted further out.
  std::array<bool, 2> IsCounted{};
  /// All the data fits the first level.
  bool IsSmall = false;
  /// The compiler's own vectoriser runs it, which groups interleaved accesses.
  bool IsOriginal = false;
  llvm::SmallVector<EnclosingLoop, 8> Loops;
  /// Inside a tile: its extents and what is open in it.
  Vector TileExtents;
  const Patterns *OpenInTile = nullptr;

  const EnclosingLoop *find(PlanNode::Stepping Step) const {
    const auto *Found = llvm::find_if(
        Loops, [&](const EnclosingLoop &L) { return L.Step == Step; });
    return Found == Loops.end() ? nullptr : Found;
  }
};

} // namespace isochron

#endif
