#include "isochron/Runtime/Progress.h"
#include "isochron/Runtime/System.h"

namespace isochron::runtime {

void Counter::publish(Int Stamp) {
  SavedErrno Errno;
  __atomic_store_n(&Core, sched_getcpu(), __ATOMIC_RELAXED);
  __atomic_store_n(&Value, Stamp, __ATOMIC_RELEASE);
}

/// Yielding to another program loses the core for milliseconds, so it comes
/// late, unless the thread that is awaited needs this very core.
void Counter::await(Int Stamp) const {
  // A round takes under a microsecond.
  constexpr Int SpinsPerRound = 1024, Spinning = 200, Yielding = 2000;
  constexpr Duration Nap = {0, 50000};
  for (Int Round = 0;; ++Round) {
    for (Int Spin = 0; Spin < SpinsPerRound; ++Spin)
      if (__atomic_load_n(&Value, __ATOMIC_ACQUIRE) >= Stamp)
        return;
    SavedErrno Errno;
    Int Theirs = __atomic_load_n(&Core, __ATOMIC_RELAXED);
    if (Round >= Yielding)
      nanosleep(&Nap, nullptr);
    else if (Round >= Spinning || Theirs < 0 || Theirs == sched_getcpu())
      sched_yield();
  }
}

Counter *makeCounters(void *Memory, Int Count) {
  Int Padding = -reinterpret_cast<Int>(Memory) & (alignof(Counter) - 1);
  auto *First =
      reinterpret_cast<Counter *>(static_cast<char *>(Memory) + Padding);
  for (Int Which = 0; Which < Count; ++Which)
    First[Which] = {0, -1};
  return First;
}

bool Once::start() {
  Int Seen = __atomic_load_n(&State, __ATOMIC_ACQUIRE);
  if (Seen == Untouched &&
      __atomic_compare_exchange_n(&State, &Seen, Started, false,
                                  __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE))
    return true;
  while (__atomic_load_n(&State, __ATOMIC_ACQUIRE) != Finished)
    sched_yield();
  return false;
}

} // namespace isochron::runtime
