// On the diagonal, a[i][j] is a cell that the same instance has just written,
// so that cell cannot stay in a register.
// RUN: %same-output %s %kernel-h -isochron-force -Rpass-missed=isochron \
// RUN:   -isochron-l2-bytes=2048 | FileCheck %s --implicit-check-not=checker

// CHECK: kept-alias.c:[[@LINE+6]]:3: remark: transformed

#include "kernel.h"

NOINLINE void kernel(int n, double a[n][n + 3], double b[n][n],
                     double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      for (int k = 0; k < 3; k++)
        a[j][k] += (j % 3 == 0 ? a[i][j] : b[i][j]) + c[i][j];
}

int main(void) {
  int n = k_size(40, 40);
  void *a = k_doubles((size_t)n * (n + 3), 0, 1);
  void *b = k_doubles((size_t)n * n, 0, 1);
  kernel(n, a, b, b);
  k_output(a, (size_t)n * (n + 3), K_F64);
  return k_report();
}
