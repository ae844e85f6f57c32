// A matrix that each step fills afresh reaches memory only in the last step.
// RUN: %same-output %s %kernel-h -fno-discard-value-names -isochron-force \
// RUN:   -isochron-print=plan -isochron-target=cpu,multicore | FileCheck %s

// CHECK: keep_work[

#include "kernel.h"

NOINLINE void kernel(int steps, int n, double u[n][n], double work[n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < n; i++) {
      work[i][0] = 1;
      for (int j = 1; j < n; j++)
        work[i][j] = 0.5 * (work[i][j - 1] + u[i][j]);
      for (int j = n - 2; j >= 0; j--)
        u[i][j] = 0.25 * u[i][j + 1] + work[i][j];
    }
}

int main(void) {
  for (int steps = 0; steps < 4; steps++) {
    int n = 5 + 21 * steps;
    double *u = k_doubles((size_t)n * n, -1, 1);
    double *work = k_doubles((size_t)n * n, -1, 1);
    kernel(steps, n, (void *)u, (void *)work);
    k_output(u, (size_t)n * n, K_F64);
    k_output(work, (size_t)n * n, K_F64);
  }
  return k_report();
}
