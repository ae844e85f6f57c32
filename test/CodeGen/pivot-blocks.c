// Pivots go in blocks, and the rows outside a block get register tiles.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-print=plan
// RUN: %{run} -isochron-vector-bits=512 -isochron-vector-registers=32 \
// RUN:   -isochron-l1-bytes=49152 -isochron-l2-bytes=1048576 | FileCheck %s
// RUN: %{run} -isochron-target=multicore
// RUN: %if avx512f %{ %{run} -march=x86-64-v4 %}

// CHECK-LABEL: plan of a nest in shortest
// CHECK: for k_block
// CHECK: for k, keep d[i][j]
// CHECK-LABEL: plan of a nest in eliminate
// CHECK: for k_block
// CHECK: for k, keep a[i][j

#include "kernel.h"

// The diagonal is negative, so each pivot changes its own row and column.
NOINLINE void shortest(int n, float d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (0.5f * d[i][k] + 0.51f * d[k][j] < d[i][j])
          d[i][j] = 0.5f * d[i][k] + 0.51f * d[k][j];
}

NOINLINE void eliminate(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      if (i != k)
        for (int j = k + 1; j < n; j++)
          a[i][j] -= a[i][k] / a[k][k] * a[k][j];
}

int main(void) {
  static const int sizes[] = {1, 32, 33, 107};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    float *d = k_floats((size_t)n * n, 1, 100);
    for (int i = 0; i < n; i++)
      d[i * n + i] = -d[i * n + i];
    double *a = k_dominant(n, n);
    shortest(n, (void *)d);
    eliminate(n, (void *)a);
    k_output(d, (size_t)n * n, K_F32);
    k_output(a, (size_t)n * n, K_F64);
  }
  return k_report();
}
