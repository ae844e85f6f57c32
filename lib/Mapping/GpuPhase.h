/// \file
/// Spreads the parallel rows of a group over GPU threads.
#ifndef ISOCHRON_LIB_MAPPING_GPUPHASE_H
#define ISOCHRON_LIB_MAPPING_GPUPHASE_H

#include "LoopSpace.h"
#include "isochron/Mapping/GpuMapper.h"
#include <cmath>

namespace isochron {

constexpr int64_t BlockThreads = 256, MostSharedBytes = 48 << 10;
/// With this many threads in a phase, no more are looked for.
constexpr double AmpleThreads = 30'000;
constexpr double SectorBytes = 32, ResidentThreads = 100'000;
/// From the device's memory, and from the cache of one of its processors.
constexpr double MemorySectorsPerNanosecond = 60, CacheSectorsPerNanosecond = 2;

/// Totals over a whole run of the nest. Times are in nanoseconds.
struct GpuLoad {
  double Phases = 0;
  /// The time of the slowest thread of each phase, and of all threads.
  double Path = 0, Work = 0;
  double Sectors = 0;
};

/// A group of statements, mapped.
struct GpuPart {
  /// With kernels, for the host; and with phases only, for one block.
  PlanNode OnHost, InBlock;
  std::map<unsigned, SharedMemory> Shared;
  double Launches = 0, KernelTime = HUGE_VAL;
  /// Of InBlock.
  GpuLoad Load;

  double time() const { return Launches * LaunchNanoseconds + KernelTime; }
  bool isPossible() const { return KernelTime < HUGE_VAL; }
  void keepFaster(GpuPart Candidate) {
    if (Candidate.time() < time())
      *this = std::move(Candidate);
  }
};

/// Makes one kernel of \p Space, which runs \p Runs times. Threads take the
/// rows \p Parallel, and run \p Body, which orders what those leave.
GpuPart mapPhase(const LoopSpace &Space, llvm::ArrayRef<unsigned> Parallel,
                 const PlanNode &Body, double Runs, bool UsePlacement);

/// \p Child inside a node of \p Kind over \p Rows.
PlanNode enclose(PlanNode::NodeKind Kind, llvm::ArrayRef<Row> Rows,
                 PlanNode Child);

/// A kernel with a block for each box of \p Phase.
PlanNode makeFlatKernel(PlanNode Phase);

inline bool isPhase(const PlanNode &Node) {
  return Node.Kind == PlanNode::Tiles && !Node.IsThreaded;
}

/// The step from one thread of a warp to the next in statement \p S, under
/// \p Root and the loops \p Outer. In a staged kernel it is that of the fetch
/// of \p Operand, or without one, that of the accumulators.
Vector findWarpDirection(const Model &M, llvm::ArrayRef<Row> Outer,
                         const PlanNode &Root, unsigned S,
                         const StagedOperand *Operand = nullptr);

/// From the values of \p Rows to the cell of an access of statement \p Which.
isl::map cellsByRows(const Model &M, unsigned Which, const Access &A,
                     llvm::ArrayRef<Row> Rows);

/// The sectors that an access costs each thread of a warp that runs along
/// \p Direction.
double sectorsPerThread(const Array &Of, const AccessShape &Shape,
                        const Vector &Direction, const DeviceStorage &Layout);

/// The layout in which the elements of dimension \p Innermost are adjacent.
inline DeviceStorage layoutAlong(unsigned Innermost) {
  return {false, 0, Innermost};
}

} // namespace isochron

#endif
