#include "isochron/Runtime/Team.h"
#include "isochron/Runtime/System.h"
#include "isochron/Runtime/TileWalker.h"

namespace isochron::runtime {
namespace {

struct Team {
  TeamWork Work;
  void *Job;
  Int FloatingPointMode;
  int Errno, Exceptions;
};

} // namespace

static void runMember(int * /*GlobalThread*/, const int *Thread, Team *T) {
  Int OwnMode = 0;
  int OwnExceptions = 0, Raised = 0;
  fegetmode(&OwnMode);
  fegetexceptflag(&OwnExceptions, AllExceptions);
  fesetmode(&T->FloatingPointMode);
  fesetexceptflag(&Raised, AllExceptions);
  SavedErrno Errno;
  Errno.Location = 0;
  T->Work(T->Job, *Thread, omp_get_num_threads());
  if (Errno.Location)
    __atomic_store_n(&T->Errno, Errno.Location, __ATOMIC_RELAXED);
  fegetexceptflag(&Raised, AllExceptions);
  if (Raised & ~__atomic_load_n(&T->Exceptions, __ATOMIC_RELAXED))
    __atomic_fetch_or(&T->Exceptions, Raised, __ATOMIC_RELAXED);
  fesetexceptflag(&OwnExceptions, AllExceptions);
  fesetmode(&OwnMode);
}

void runOnTeam(Int Threads, TeamWork Work, void *Job) {
  constexpr int CalledFromC = 2;
  static const OpenMPLocation Here = {0, CalledFromC, 0, 0,
                                      ";isochron;isochron;0;0;;"};
  SavedErrno Errno;
  Team T = {Work, Job, 0, Errno.Value, 0};
  fegetexceptflag(&T.Exceptions, AllExceptions);
  fegetmode(&T.FloatingPointMode);
  __kmpc_push_num_threads(&Here, __kmpc_global_thread_num(&Here),
                          static_cast<int>(Threads));
  __kmpc_fork_call(&Here, 1,
                   reinterpret_cast<void (*)(int *, int *, ...)>(
                       reinterpret_cast<void *>(runMember)),
                   &T);
  Errno.Value = T.Errno;
  fesetexceptflag(&T.Exceptions, AllExceptions);
}

Int countLockstepThreads(const Workspace &Space, Int Cycles) {
  if (Cycles == Unlimited)
    return Space.Threads;
  Int Threads = max(1, min(Space.Threads, Cycles / CyclesPerThread));
  SavedErrno Errno;
  return Threads == 1 ? 1 : min(Threads, omp_get_num_procs());
}

Int isochron_count_threads(Int Cycles) {
  // About what it costs libomp to probe the system and create its threads.
  constexpr Int StartUpCycles = 4000000;
  static Int CyclesSoFar = 0;
  Int Total = __atomic_load_n(&CyclesSoFar, __ATOMIC_RELAXED);
  if (Total < StartUpCycles) {
    // A lost update only delays the start.
    Total += max(0, min(Cycles, StartUpCycles));
    __atomic_store_n(&CyclesSoFar, Total, __ATOMIC_RELAXED);
    if (Total < StartUpCycles)
      return 1;
  }
  SavedErrno Errno;
  return omp_in_parallel() ? 1 : omp_get_max_threads();
}

} // namespace isochron::runtime
