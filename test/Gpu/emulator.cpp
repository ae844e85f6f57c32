// The emulator counts, and catches faults, in kernels written by hand.
// RUN: %clangxx -I%utils/../include %s %build/lib/libIsochronGpu.a -o %t

#include "isochron/Runtime/Gpu/Offload.h"
#include <cstdio>
#include <cstring>

using namespace isochron::gpu;

static int &at(void *Start, int Index, bool IsWrite, int Site) {
  int *Cell = static_cast<int *>(Start) + Index;
  isochron_gpu_touch(reinterpret_cast<char *>(Cell), 4, IsWrite, Site, 0);
  return *Cell;
}

static const char *Mode;
static bool is(const char *Name) { return strcmp(Mode, Name) == 0; }

/// Reverses 32 of the 64 integers through shared memory.
static void reverse(const int64_t *Arguments, int32_t, int32_t Thread,
                    char *Shared) {
  void *Global = reinterpret_cast<void *>(Arguments[0]);
  int Stride = is("strided") ? 2 : 1, Pitch = is("strided") ? 32 : 1;
  int Value = at(Global, Thread * Stride + (is("beyond") ? 33 : 0), false, 0);
  at(Shared, Thread * Pitch, true, 1) = Value;
  if (!is("racing") && !(is("divergent") && Thread == 7))
    isochron_gpu_barrier(1);
  Value = at(Shared, (31 - Thread) * Pitch, false, 2);
  at(Global, Thread, true, 3) = Value;
}

// RUN: %emulate %t plain 2>&1 | FileCheck %s --check-prefix=PLAIN
// PLAIN: loads=32 stores=32 requests=2 coalesced=2 transactions=8 shared=2
// PLAIN-SAME: conflicts=0
// PLAIN: first 31, last 0
// RUN: %emulate %t strided 2>&1 | FileCheck %s --check-prefix=STRIDED
// STRIDED: coalesced=1 transactions=12 shared=2 conflicts=62

// Without the barrier, the two orders differ.
// RUN: %emulate %t racing | FileCheck %s --check-prefix=FORWARD
// FORWARD: first -1, last 0
// RUN: %emulate ISOCHRON_EMULATOR_ORDER=reversed %t racing \
// RUN:   | FileCheck %s --check-prefix=REVERSED
// REVERSED: first 31, last -1
// RUN: %emulate %t uncopied | FileCheck %s --check-prefix=UNCOPIED
// UNCOPIED: first -1, last -1

// RUN: not %emulate %t beyond 2>&1 | FileCheck %s --check-prefix=BEYOND
// BEYOND: error: thread 31 of block 0 of reverse reads out of bounds
// RUN: not %emulate %t divergent 2>&1 | FileCheck %s --check-prefix=DIVERGENT
// DIVERGENT: error: thread 7 of block 0 of reverse does not reach the same
// RUN: not %emulate %t crowded 2>&1 | FileCheck %s --check-prefix=CROWDED
// CROWDED: error: reverse exceeds CUDA's limits on a launch

int main(int, char **Words) {
  Mode = Words[1];
  Kernel K = {"reverse", reverse, is("crowded") ? 1025 : 32, 4096, 1, true};
  Module Code = {};
  Array Data = {"data", 256, {0, is("uncopied") ? 0 : 256}, {0, 256}};
  Region R;
  if (!isochron_gpu_begin(&R, &Code, &Data, 1, 1))
    return 1;
  int *Host = reinterpret_cast<int *>(Data.Host);
  for (int Index = 0; Index < 64; ++Index)
    Host[Index] = Index;
  isochron_gpu_upload(&R);
  int64_t Argument = reinterpret_cast<int64_t>(Data.Device);
  isochron_gpu_launch(&R, &K, 1, &Argument);
  if (isochron_gpu_download(&R))
    printf("first %d, last %d\n", Host[0], Host[31]);
  isochron_gpu_end(&R);
}
