// The channels differ, so they are unrolled with the window. That leaves one
// statement whose lanes are three elements apart.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-print=plan
// RUN: %{run} -isochron-vector-bits=512 -isochron-vector-registers=32 \
// RUN:   -isochron-l1-bytes=49152 -isochron-l2-bytes=1048576 | FileCheck %s
// RUN: %{run} -isochron-target=multicore -isochron-l2-bytes=65536
// RUN: %if avx512f %{ %{run} -march=x86-64-v4 %}

// CHECK: for x, lanes
// CHECK-NEXT: S0[y, x]

#include "kernel.h"

NOINLINE void kernel(int n, const float *in, float *out) {
  for (int y = 0; y < n; y++)
    for (int x = 1; x < n - 1; x++)
      for (int c = 0; c < 3; c++) {
        float sum = (float)c;
        for (int k = -1; k <= 1; k++)
          sum = sum / 3 + in[(y * n + x + k) * 3 + c];
        out[(y * n + x) * 3 + c] = sum;
      }
}

int main(void) {
  static const int sizes[] = {1, 7, 24, 61, 130};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    float *in = k_floats((size_t)n * n * 3, 0, 1);
    float *out = k_floats((size_t)n * n * 3, 0, 1);
    kernel(n, in, out);
    k_output(out, (size_t)n * n * 3, K_F32);
  }
  return k_report();
}
