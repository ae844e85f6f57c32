// A lane may overwrite what the lane before it has already loaded.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-print=plan
// RUN: %{run} -isochron-vector-bits=512 -isochron-vector-registers=32 \
// RUN:   -isochron-l1-bytes=49152 -isochron-l2-bytes=1048576 | FileCheck %s
// RUN: %{run} -isochron-target=multicore -isochron-l2-bytes=65536
// RUN: %if avx512f %{ %{run} -march=x86-64-v4 %}

// CHECK: lanes

#include "kernel.h"

NOINLINE void kernel(int steps, int n, double *v) {
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < n - 1; i++)
      v[i] = 0.5 * v[i] + 0.49 * v[i + 1];
}

int main(void) {
  static const int sizes[] = {1, 7, 24, 61, 130};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    double *v = k_doubles((size_t)n * n, -1, 1);
    kernel(9, n * n, v);
    k_output(v, (size_t)n * n, K_F64);
  }
  return k_report();
}
