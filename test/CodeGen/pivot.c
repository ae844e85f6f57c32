// The pivot row and column become statements of their own. Negative entries
// make them change while they are in use.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-print=plan
// RUN: %{run} -isochron-vector-bits=512 -isochron-vector-registers=32 \
// RUN:   -isochron-l1-bytes=49152 -isochron-l2-bytes=1048576 | FileCheck %s
// RUN: %{run} -isochron-target=multicore -isochron-l2-bytes=65536
// RUN: %if avx512f %{ %{run} -march=x86-64-v4 %}

// CHECK: lanes
// CHECK: S0_in_0[
// CHECK: S0_in_8[

#include "kernel.h"

NOINLINE void kernel(int n, double d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double via = 0.5 * (d[i][k] + d[k][j]) - 0.01;
        d[i][j] = via < d[i][j] ? via : d[i][j];
      }
}

int main(void) {
  static const int sizes[] = {1, 7, 24, 61, 130};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    double *d = k_doubles((size_t)n * n, -1, 1);
    kernel(n, (void *)d);
    k_output(d, (size_t)n * n, K_F64);
  }
  return k_report();
}
