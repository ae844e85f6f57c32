/// \file
/// Counts the memory traffic of emulated warps.
///
/// A *request* is one load or store of a warp: those of its threads that reach
/// one instruction in the same trip of each loop around it.
#ifndef ISOCHRON_LIB_RUNTIME_GPU_COUNTERS_H
#define ISOCHRON_LIB_RUNTIME_GPU_COUNTERS_H

#include "List.h"

namespace isochron::gpu {

constexpr int WarpSize = 32;

class Counters {
public:
  struct Totals {
    /// Elements of global memory.
    int64_t Loads, Stores;
    /// Global requests, and those in which each half of the warp touches one
    /// run of bytes without gaps.
    int64_t Requests, Coalesced;
    /// The 32-byte sectors that each global request touches.
    int64_t Transactions;
    /// Shared requests, and the extra passes that their banks force.
    int64_t SharedRequests, BankConflicts;
  };

  /// Says which thread runs from now on; the threads of a warp come together.
  void resume(int Thread);
  void record(uintptr_t Address, int Bytes, int Site, int64_t Iteration,
              bool IsWrite, bool IsShared);
  /// Call when all threads of the block have reached a barrier or their end.
  void flush();

  Totals Sum = {};

private:
  struct Touch {
    uintptr_t Address;
    int64_t Iteration;
    int32_t Site;
    uint8_t Bytes, Lane;
    bool IsShared;
  };

  void countGlobal(const Touch *First, const Touch *Last);
  void countShared(const Touch *First, const Touch *Last);

  List<Touch> Touches;
  int Running = 0;
};

} // namespace isochron::gpu

#endif
