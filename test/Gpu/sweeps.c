// Sweeps that cross: no layout suits both, so one goes through shared memory.
// RUN: %gpu-test agree %kernel-h %s | FileCheck %s
// RUN: %gpu-test agree %kernel-h %s -isochron-placement=none \
// RUN:   | FileCheck %s --check-prefix=NONE

// The three loops of the sweep down the columns are one kernel.
// CHECK: sweeps: 4 launches, {{.*}} 100% coalesced, 0 conflicts in {{[1-9]}}
// NONE: sweeps: {{.*}} {{[1-7][0-9]}}% coalesced, 0 conflicts in 0 shared

#include "kernel.h"

NOINLINE void kernel(int Steps, int N, double A[N][N], double *restrict Edge) {
  for (int T = 0; T < Steps; ++T) {
    for (int J = 0; J < N; ++J) {
      A[0][J] = Edge[J];
      for (int I = 1; I < N; ++I)
        A[I][J] += 0.5 * A[I - 1][J];
      for (int I = N - 2; I >= 0; --I)
        A[I][J] -= 0.25 * A[I + 1][J];
    }
    for (int I = 0; I < N; ++I)
      for (int J = N - 2; J >= 0; --J)
        A[I][J] -= 0.5 * A[I][J + 1];
  }
}

int main(void) {
  int N = k_size(75, 0);
  void *A = k_doubles(N * N, -1, 1);
  kernel(k_size(2, 0), N, A, k_doubles(N, -1, 1));
  k_output(A, N * N, K_F64);
  return k_report();
}
