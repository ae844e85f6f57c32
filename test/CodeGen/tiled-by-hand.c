// Loops that only count blocks are removed if the order without them is legal.
// RUN: %same-output %s %kernel-h -fno-discard-value-names -isochron-force \
// RUN:   -isochron-print=model -isochron-target=cpu,multicore | FileCheck %s

// CHECK-LABEL: model of a nest in product
// CHECK: statement S0[{{[^,]*, [^,]*, [^,]*}}] at
// CHECK-LABEL: model of a nest in partial_sums
// CHECK: statement S1[{{[^,]*, [^,]*, [^,]*, [^,]*}}] at
// CHECK-LABEL: model of a nest in order_matters
// CHECK: statement S0[{{[^,]*, [^,]*, [^,]*}}] at

#include "kernel.h"

#define BLOCKS(b) for (int b = 0; b < n; b += 16)
#define WITHIN(i, b) for (int i = b; i < (b + 16 < n ? b + 16 : n); i++)

NOINLINE void product(int n, double a[n][n], double c[n][n]) {
  BLOCKS(ii) BLOCKS(kk) BLOCKS(jj) WITHIN(i, ii) WITHIN(k, kk) WITHIN(j, jj) {
    c[i][j] += a[i][k] * a[k][j];
  }
}

NOINLINE void partial_sums(int n, double a[n][n], double c[n][n]) {
  BLOCKS(ii) BLOCKS(kk) BLOCKS(jj) WITHIN(i, ii) WITHIN(j, jj) {
    double sum = 0;
    WITHIN(k, kk) { sum += a[i][k] * a[k][j]; }
    c[i][j] += sum;
  }
}

NOINLINE void order_matters(int n, double c[n + 1][n + 1]) {
  BLOCKS(jj) {
    for (int i = 1; i < n; i++)
      WITHIN(j, jj) { c[i][j] += 0.5 * c[i - 1][j + 1]; }
  }
}

int main(void) {
  for (int n = 1; n < 70; n += 21) {
    size_t count = (size_t)(n + 1) * (n + 1);
    void *a = k_doubles(count, -1, 1), *c = k_doubles(count, -1, 1);
    product(n, a, c);
    partial_sums(n, a, c);
    order_matters(n, c);
    k_output(c, count, K_F64);
  }
  return k_report();
}
