/// \file
/// Counters through which threads wait for each other.
#ifndef ISOCHRON_RUNTIME_PROGRESS_H
#define ISOCHRON_RUNTIME_PROGRESS_H

#include "isochron/Runtime/Tiles.h"

namespace isochron::runtime {

/// Alone in the pair of cache lines that a processor fetches together.
struct alignas(128) Counter {
  Int Value;
  /// Where its thread last ran; negative before it has published anything.
  Int Core;

  /// Whoever sees \p Stamp also sees what this thread did before.
  void publish(Int Stamp);

  /// Returns once \p Stamp or more is published. It spins for a while, then
  /// offers the core to other threads, and at last sleeps.
  void await(Int Stamp) const;
};

/// Returns \p Count counters at zero in \p Memory, which must have room for one
/// more.
Counter *makeCounters(void *Memory, Int Count);

/// Lets the first caller do something, and has the others wait for that.
struct Once {
  enum : Int { Untouched, Started, Finished };
  Int State;

  /// If this returns true, call finish() afterwards.
  bool start();
  void finish() { __atomic_store_n(&State, Finished, __ATOMIC_RELEASE); }
};

} // namespace isochron::runtime

#endif
