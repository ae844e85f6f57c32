// Both loops carry a chain, so the lanes run along an anti-diagonal.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-print=plan
// RUN: %{run} -isochron-vector-bits=512 -isochron-vector-registers=32 \
// RUN:   -isochron-l1-bytes=49152 -isochron-l2-bytes=1048576 | FileCheck %s
// RUN: %{run} -isochron-target=multicore -isochron-l2-bytes=65536
// RUN: %if avx512f %{ %{run} -march=x86-64-v4 %}

// CHECK: for i, lanes
// CHECK-NEXT: for i + j, jam

#include "kernel.h"

NOINLINE void kernel(int n, const float *cost, float *path) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      float up = path[(i - 1) * n + j], left = path[i * n + j - 1];
      path[i * n + j] = cost[i * n + j] + (up < left ? up : left);
    }
}

int main(void) {
  static const int sizes[] = {1, 7, 24, 61, 130};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    float *cost = k_floats((size_t)n * n, 0, 1);
    float *path = k_floats((size_t)n * n, 0, 1);
    kernel(n, cost, path);
    k_output(path, (size_t)n * n, K_F32);
  }
  return k_report();
}
