// A triangular product with a transposed operand and a scalar accumulator.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-print=plan
// RUN: %{run} -isochron-vector-bits=512 -isochron-vector-registers=32 \
// RUN:   -isochron-l1-bytes=49152 -isochron-l2-bytes=1048576 | FileCheck %s
// RUN: %{run} -isochron-target=multicore -isochron-l2-bytes=65536
// RUN: %if avx512f %{ %{run} -march=x86-64-v4 %}

// CHECK: tiles
// CHECK-DAG: pack
// CHECK-DAG: jam
// CHECK-DAG: lanes
// CHECK: keep sum

#include "kernel.h"

NOINLINE void kernel(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[j * n + k];
      c[i * n + j] = sum;
    }
}

int main(void) {
  static const int sizes[] = {1, 7, 24, 61, 130};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    double *a = k_doubles((size_t)n * n, -1, 1);
    double *b = k_doubles((size_t)n * n, -1, 1);
    double *c = k_doubles((size_t)n * n, -1, 1);
    kernel(n, a, b, c);
    k_output(c, (size_t)n * n, K_F64);
  }
  return k_report();
}
