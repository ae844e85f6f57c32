// The sums of a factorisation live in their destinations, unless something else
// still needs what is there.
// RUN: %same-output %s %kernel-h -fno-discard-value-names -isochron-force \
// RUN:   -isochron-print=model | FileCheck %s

// CHECK-LABEL: model of a nest in cholesky
// CHECK-NOT: sum[i][j]
// CHECK-LABEL: model of a nest in reads_destination
// CHECK: sum[i][j]

#include "kernel.h"

NOINLINE void cholesky(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double sum = a[i][j];
      for (int k = 0; k < j; k++)
        sum -= a[i][k] * a[j][k];
      a[i][j] = sum / a[j][j];
    }
}

NOINLINE void reads_destination(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double sum = 1;
      for (int k = 0; k <= j; k++)
        sum -= a[i][k] * a[j][k];
      a[i][j] = sum / a[j][j];
    }
}

int main(void) {
  for (int n = 1; n < 80; n += 26) {
    double *a = k_dominant(n, n), *b = k_dominant(n, n);
    cholesky(n, (void *)a);
    reads_destination(n, (void *)b);
    k_output(a, (size_t)n * n, K_F64);
    k_output(b, (size_t)n * n, K_F64);
  }
  return k_report();
}
