// Each lane walks along a row of its own, backwards.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-print=plan
// RUN: %{run} -isochron-vector-bits=512 -isochron-vector-registers=32 \
// RUN:   -isochron-l1-bytes=49152 -isochron-l2-bytes=1048576 | FileCheck %s
// RUN: %{run} -isochron-target=multicore -isochron-l2-bytes=65536
// RUN: %if avx512f %{ %{run} -march=x86-64-v4 %}

// CHECK: for i, lanes
// CHECK-NEXT: jam

#include "kernel.h"

NOINLINE void kernel(int n, const double *a, double *x) {
  for (int i = 0; i < n; i++)
    for (int j = n - 2; j >= 0; j--)
      x[i * n + j] = a[i * n + j] / (2 + x[i * n + j + 1] * x[i * n + j + 1]);
}

int main(void) {
  static const int sizes[] = {1, 7, 24, 61, 130};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    double *a = k_doubles((size_t)n * n, -1, 1);
    double *x = k_doubles((size_t)n * n, -1, 1);
    kernel(n, a, x);
    k_output(x, (size_t)n * n, K_F64);
  }
  return k_report();
}
