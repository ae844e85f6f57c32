// Two sweeps share skewed tiles that span several steps.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-print=plan
// RUN: %{run} -isochron-vector-bits=512 -isochron-vector-registers=32 \
// RUN:   -isochron-l1-bytes=49152 -isochron-l2-bytes=1048576 | FileCheck %s
// RUN: %{run} -isochron-target=multicore -isochron-l2-bytes=65536
// RUN: %if avx512f %{ %{run} -march=x86-64-v4 %}

// CHECK: tiles [t by
// CHECK: lanes

#include "kernel.h"

NOINLINE void kernel(int steps, int n, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] =
            a[i - 1][j] * 0.5 + a[i][j + 1] * 0.25 - a[i + 1][j - 1] * 0.125;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.5 * (b[i][j - 1] + b[i + 1][j]);
  }
}

int main(void) {
  static const int sizes[] = {1, 7, 24, 61, 130};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    double *a = k_doubles((size_t)n * n, -1, 1);
    double *b = k_doubles((size_t)n * n, -1, 1);
    kernel(37, n, (void *)a, (void *)b);
    k_output(a, (size_t)n * n, K_F64);
  }
  return k_report();
}
