// An integer maximum over a whole nest gets one partial result per column.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-print=plan
// RUN: %{run} -isochron-vector-bits=512 -isochron-vector-registers=32 \
// RUN:   -isochron-l1-bytes=49152 -isochron-l2-bytes=1048576 | FileCheck %s
// RUN: %{run} -isochron-target=multicore -isochron-l2-bytes=65536
// RUN: %if avx512f %{ %{run} -march=x86-64-v4 %}

// CHECK: start_S
// CHECK: lanes
// CHECK: total_S

#include "kernel.h"

NOINLINE int kernel(int n, const int *a, const int *b) {
  int best = -5000;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      int gap = a[i] - b[j] - 2000;
      best = gap > best ? gap : best;
    }
  return best;
}

int main(void) {
  static const int sizes[] = {1, 7, 24, 61, 130};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    int *best = k_ints(1, 1);
    *best = kernel(n, k_ints(n, 1000), k_ints(n, 1000));
    k_output(best, 1, K_I32);
  }
  return k_report();
}
