// Lanes that walk along rows of their own need no gathers or scatters, at the
// last rows or on a diagonal.
// DEFINE: %{wide} = -isochron-force -isochron-vector-bits=512
// RUN: %same-output %s %kernel-h %{wide} -fno-discard-value-names | FileCheck %s
// RUN: %if avx512f %{ %same-output %s %kernel-h %{wide} -march=x86-64-v4 %}
// RUN: %if x86_64 %{ %isochron-cc -O3 -march=x86-64-v4 %s %kernel-h -S -emit-llvm \
// RUN:   -mllvm -isochron-force -o - | awk '/^define/ { on = /isochron/ } \
// RUN:   on && /masked.(gather|scatter)/ { exit 1 }' %}

// CHECK-COUNT-2: remark: transformed {{.*}} vector lanes

#include "kernel.h"

NOINLINE void rowSums(int n, double a[n][n], double *sums) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sums[i] += a[i][j];
}

NOINLINE void smooth(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = (a[i - 1][j] + a[i][j - 1]) / 3;
}

int main(void) {
  static const int sizes[] = {1, 9, 29, 70};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    void *a = k_doubles((size_t)n * n, 0, 1), *sums = k_doubles(n, 0, 1);
    rowSums(n, a, sums);
    smooth(n, a);
    k_output(a, (size_t)n * n, K_F64);
    k_output(sums, n, K_F64);
  }
  return k_report();
}
