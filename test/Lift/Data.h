// Buffers of varied numbers, and a hash of them all. The helpers are not
// optimised, so they add nothing to a trace.
#ifndef ISOCHRON_TEST_LIFT_DATA_H
#define ISOCHRON_TEST_LIFT_DATA_H

#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
#define KERNEL extern "C" __attribute__((noinline))
#else
#define KERNEL __attribute__((noinline))
#endif
#define HELPER static __attribute__((unused, noinline, optnone))

enum { Size = 8192 };
static double A[Size], B[Size], C[Size];
static int I[Size], J[Size];

HELPER void fill(void) {
  unsigned State = 1;
  for (int K = 0; K < Size; ++K) {
    State = State * 1664525 + 1013904223;
    A[K] = (State >> 8) / 16777216.0;
    B[K] = (State >> 12 & 1023) / 512.0 - 1;
    C[K] = K % 7;
    I[K] = (int)(State >> 28);
    J[K] = K % 5;
  }
}

HELPER void show(const void *Data, size_t Bytes) {
  unsigned long long Hash = 0;
  for (size_t K = 0; K < Bytes; ++K)
    Hash = (Hash + ((const unsigned char *)Data)[K]) * 1099511628211ULL;
  printf("%016llx\n", Hash);
}

HELPER void showAll(void) {
  show(A, sizeof A);
  show(B, sizeof B);
  show(C, sizeof C);
  show(I, sizeof I);
  show(J, sizeof J);
}

/// Runs a statement on fresh data and prints all that it may have changed.
#define TRY(...) (fill(), (void)(__VA_ARGS__), showAll())

#endif
