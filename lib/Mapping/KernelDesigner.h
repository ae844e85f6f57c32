/// \file
/// The state behind designKernel(). Kernel.cpp prices throughput, Chains.cpp
/// latency, and Reuse.cpp decides what is kept, packed and prefetched.
#ifndef ISOCHRON_LIB_MAPPING_KERNELDESIGNER_H
#define ISOCHRON_LIB_MAPPING_KERNELDESIGNER_H

#include "Kernel.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/SmallSet.h"

namespace isochron::kernel {

/// Cycles on a typical out-of-order core.
constexpr double CallCycles = 20, ForwardingCycles = 6, LoopEntryCycles = 18,
                 JumpCycles = 2, LockstepCycles = 20, ShuffleCycles = 4,
                 WindowCycles = 40;
/// The prefetcher follows this many rows at once, and a third as many whose
/// addresses are evenly spaced.
constexpr double MostStreams = 48;
constexpr double MostAccessesInBlock = 256;

/// The demand on each kind of execution unit in one iteration.
struct Demand {
  double Loads = 0, Stores = 0, Arithmetic = 0, Shuffles = 0, Unpipelined = 0,
         Stalls = 0;
  /// For each array, the rows that are walked at once.
  llvm::SmallDenseMap<unsigned, double, 8> Streams;

  double cycles() const {
    double Busiest = std::max({Loads / 2, Stores, (Arithmetic + Shuffles) / 2,
                               Shuffles / 1.5, Unpipelined});
    // The second term breaks ties in favour of fewer instructions.
    return Busiest + Stalls +
           0.06 * (Loads + 3 * Stores + Arithmetic + Shuffles);
  }
};

/// A loop as one statement sees it.
struct Motion {
  Vector Direction;
  uint32_t Iterators = 0;
  double Width = 1, Extent = 1;
};

class KernelDesigner {
public:
  KernelDesigner(const LoopSpace &Space, unsigned Which, const Walk &W);
  Kernel design();

private:
  enum LaneLayout : uint8_t { Uniform, Consecutive, Interleaved, Scattered };

  bool moves(unsigned Op, const Motion &Along) const;
  double copiesOf(unsigned Op) const;
  LaneLayout layoutOf(unsigned Access) const;
  bool jumps(unsigned Access) const;
  bool isAlongRows(unsigned Access, const Motion &Along) const;
  bool isTransposed(unsigned Access) const;
  bool mayKeep(unsigned Access, const EnclosingLoop &Loop) const;
  void chooseKept();
  bool isStable(unsigned Op) const;
  double packedElements(unsigned Op) const;
  bool gainsFromPacking(unsigned Op) const;
  void choosePacked();
  bool isMadeInTile(unsigned Access) const;
  void findStreams();
  double countDistinctLoads(unsigned Op);
  void addAccess(unsigned Op, double Copies, Demand &Into) const;
  void addLoad(unsigned Op, Demand &Into);
  void addCompute(unsigned Op, double Copies, Demand &Into) const;
  bool isInLockstep(const EnclosingLoop &Loop) const;
  double raggedness() const;
  double pathCycles(llvm::function_ref<bool(const Pattern &)> Carried,
                    bool ThroughMemory) const;
  double chainCycles(double Work) const;
  double iterationCycles();
  bool jamSavesAccesses() const;

  const LoopSpace &Space;
  const Machine &Target;
  unsigned Which;
  const Statement &S;
  const Profile &P;
  const Walk &W;
  llvm::SmallVector<Motion, 8> Motions;
  Motion Jam, Lanes, Inner;
  std::optional<unsigned> InnerLoop;
  double VectorLength = 1, Vectors = 1;
  /// For each kept cell, the iterations for which it stays in its register.
  llvm::SmallDenseMap<unsigned, double, 2> KeptFor;
  llvm::SmallBitVector IsNeeded, IsPacked;
  llvm::SmallSet<uint64_t, 32> LoadsSeen;
  bool SharesLoads = false;
  Kernel Result;
};

} // namespace isochron::kernel

#endif
