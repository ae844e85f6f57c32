/// \file
/// A device for tests. It runs the twins of the kernels one block at a time,
/// each thread until its next barrier. What a GPU would punish by chance ends
/// the program here.

// The checked longjmp would refuse to change stacks.
#undef _FORTIFY_SOURCE

#include "Counters.h"
#include <cinttypes>
#include <csetjmp>
#include <cstring>
#include <pthread.h>
#include <ucontext.h>

using namespace isochron::gpu;

namespace {

/// As a float of any width it is a NaN.
constexpr int Poison = 0xff;
constexpr int64_t Capacity = int64_t(4) << 30, StackBytes = 64 << 10;

struct Allocation {
  const char *Start;
  int64_t Bytes;

  bool holds(const char *Address, int64_t Length) const {
    uintptr_t Offset = uintptr_t(Address) - uintptr_t(Start);
    return Length <= Bytes && Offset <= uintptr_t(Bytes - Length);
  }
};

/// It runs one thread after another. Only its start uses a context, since
/// switching those takes a system call.
struct Fibre {
  jmp_buf State;
  char *Stack;
  /// The barrier that it waits at; 0 once it has returned.
  int32_t WaitsAt;
};

/// Held from enter() to leave(); it guards everything below.
pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
List<Allocation> Allocations;
alignas(128) char Shared[MaxSharedBytes];
Fibre Fibres[MaxThreads];
jmp_buf Scheduler;
Counters Traffic;

struct {
  const Kernel *Code;
  const int64_t *Arguments;
  int32_t Block, Thread;
  bool Counts;
} Running;

} // namespace

static bool enter(Module &) { return pthread_mutex_lock(&Mutex) == 0; }

static void leave() { pthread_mutex_unlock(&Mutex); }

static char *allocate(int64_t Bytes) {
  void *Memory = nullptr;
  if (Bytes > Capacity || posix_memalign(&Memory, 256, Bytes) != 0)
    return nullptr;
  Allocations.push({static_cast<char *>(Memory), Bytes});
  return static_cast<char *>(memset(Memory, Poison, Bytes));
}

static void release(char *Memory, int64_t) {
  for (Allocation &A : Allocations)
    if (A.Start == Memory) {
      A = Allocations.Items[--Allocations.Size];
      return free(Memory);
    }
  fail("the emulator was asked to free what it had not allocated");
}

static bool isOnDevice(const char *Address, int64_t Bytes) {
  for (const Allocation &A : Allocations)
    if (A.holds(Address, Bytes))
      return true;
  return false;
}

static bool copy(char *To, const char *From, const char *OnDevice,
                 int64_t Bytes) {
  if (!isOnDevice(OnDevice, Bytes))
    fail("a copy of %" PRId64 " bytes is out of bounds", Bytes);
  memcpy(To, From, Bytes);
  return true;
}

static bool copyIn(char *To, const char *From, int64_t Bytes) {
  return copy(To, From, To, Bytes);
}

static bool copyOut(char *To, const char *From, int64_t Bytes) {
  return copy(To, From, From, Bytes);
}

[[noreturn]] static void blameThread(const char *Fault) {
  fail("thread %d of block %d of %s %s", Running.Thread, Running.Block,
       Running.Code->Name, Fault);
}

void isochron::gpu::isochron_gpu_touch(const char *Address, int32_t Bytes,
                                       int32_t IsWrite, int32_t Site,
                                       int64_t Iteration) {
  bool IsShared =
      Allocation{Shared, Running.Code->SharedBytes}.holds(Address, Bytes);
  if (!IsShared && !isOnDevice(Address, Bytes))
    blameThread(IsWrite ? "writes out of bounds" : "reads out of bounds");
  if (uintptr_t(Address) % Bytes != 0)
    blameThread("uses a misaligned address");
  if (Running.Counts)
    Traffic.record(uintptr_t(Address), Bytes, Site, Iteration, IsWrite,
                   IsShared);
}

static void switchStacks(jmp_buf From, jmp_buf To) {
  if (!_setjmp(From))
    _longjmp(To, 1);
}

void isochron::gpu::isochron_gpu_barrier(int32_t Site) {
  Fibre &Own = Fibres[Running.Thread];
  Own.WaitsAt = Site;
  switchStacks(Own.State, Scheduler);
}

static void runThread() {
  Running.Code->Twin(Running.Arguments, Running.Block, Running.Thread, Shared);
}

static int32_t inOrder(int64_t Position, int64_t Count) {
  return int32_t(settings().IsReversed ? Count - 1 - Position : Position);
}

template <typename Action> static void forEachThread(Action Run) {
  for (int64_t Position = 0; Position < Running.Code->Threads; ++Position) {
    Running.Thread = inOrder(Position, Running.Code->Threads);
    if (Running.Counts)
      Traffic.resume(Running.Thread);
    Run(Fibres[Running.Thread]);
  }
  Traffic.flush();
}

static void runFibre() {
  while (true) {
    runThread();
    isochron_gpu_barrier(0);
  }
}

static void resume(Fibre &F) {
  if (F.Stack)
    return switchStacks(Scheduler, F.State);
  if (!(F.Stack = static_cast<char *>(malloc(StackBytes))))
    fail("the emulator is out of memory");
  ucontext_t Start;
  getcontext(&Start);
  Start.uc_stack = {F.Stack, 0, StackBytes};
  Start.uc_link = nullptr;
  makecontext(&Start, runFibre, 0);
  if (!_setjmp(Scheduler))
    setcontext(&Start);
}

static void runBlock() {
  memset(Shared, Poison, Running.Code->SharedBytes);
  if (!Running.Code->HasBarriers)
    return forEachThread([](Fibre &) { runThread(); });
  do {
    forEachThread(resume);
    forEachThread([](Fibre &F) {
      if (F.WaitsAt != Fibres[0].WaitsAt)
        blameThread("does not reach the same barrier as thread 0");
    });
  } while (Fibres[0].WaitsAt);
}

static bool launch(const Kernel &K, int64_t Blocks, const int64_t *Arguments) {
  if (Blocks < 1 || Blocks > MaxBlocks || K.Threads < 1 ||
      K.Threads > MaxThreads || K.SharedBytes > MaxSharedBytes ||
      K.NumArguments > MaxArguments)
    fail("%s exceeds CUDA's limits on a launch", K.Name);
  Running = {&K, Arguments, 0, 0, settings().Traces};
  Traffic.Sum = {};
  for (int64_t Position = 0; Position < Blocks; ++Position) {
    Running.Block = inOrder(Position, Blocks);
    runBlock();
  }
  const Counters::Totals &Sum = Traffic.Sum;
  trace("counted loads=%" PRId64 " stores=%" PRId64 " requests=%" PRId64
        " coalesced=%" PRId64 " transactions=%" PRId64 " shared=%" PRId64
        " conflicts=%" PRId64,
        Sum.Loads, Sum.Stores, Sum.Requests, Sum.Coalesced, Sum.Transactions,
        Sum.SharedRequests, Sum.BankConflicts);
  return true;
}

static bool finish() { return true; }

const Device isochron::gpu::Emulator = {enter,  leave,   allocate, release,
                                        copyIn, copyOut, launch,   finish};
