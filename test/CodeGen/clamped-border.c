// The interior loads whole vectors, and only the border gathers.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-print=plan
// RUN: %{run} -isochron-vector-bits=512 -isochron-vector-registers=32 \
// RUN:   -isochron-l1-bytes=49152 -isochron-l2-bytes=1048576 | FileCheck %s
// RUN: %{run} -isochron-target=multicore -isochron-l2-bytes=65536
// RUN: %if avx512f %{ %{run} -march=x86-64-v4 %}

// CHECK: for x, lanes

#include "kernel.h"

NOINLINE void kernel(int n, int radius, const double *in, double *out) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      for (int k = -radius; k <= radius; k++) {
        int at = x + k < 0 ? 0 : x + k > n - 1 ? n - 1 : x + k;
        out[y * n + x] += in[y * n + at];
      }
}

int main(void) {
  static const int sizes[] = {1, 7, 24, 61, 130};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    double *in = k_doubles((size_t)n * n, -1, 1);
    double *out = k_doubles((size_t)n * n, -1, 1);
    kernel(n, 5, in, out);
    k_output(out, (size_t)n * n, K_F64);
  }
  return k_report();
}
