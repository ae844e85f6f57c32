// A loop with a run-time lag is cut into rows of that length. With a lag of zero
// or less, the model of the whole loop runs.
// RUN: %same-output %s -march=native -isochron-force -isochron-target=multicore
// RUN: %run-traced
// RUN: FileCheck %s --check-prefix=MODEL < %t.model
#include "Data.h"

// MODEL: statement S0_0[i_row, i]
// MODEL: load a[i_row][i]
// MODEL: store a[i_row + 1][i]
KERNEL void ahead(int m, int n, double *a) {
  for (int i = 0; i < m; i++)
    a[i + n] = a[i] * 0.75 + 1;
}

KERNEL void comb(size_t n, size_t lag, const double *x, double *y) {
  for (size_t i = 0; i < n; i++) {
    y[i] = x[i];
    if (i >= lag)
      y[i] += 0.5 * y[i - lag];
  }
}

// Two taps, a tap that is off by one, and the counter as a value.
KERNEL void taps(int n, int lag, double *a, int *b) {
  for (int i = 2 * lag + 1; i < n; i++) {
    a[i] = (a[i - lag] + a[i - 2 * lag] + a[i - lag - 1]) / 4 + i;
    b[i] = b[i - lag] ^ i;
  }
}

KERNEL void downwards(int n, int lag, double *a) {
  for (int i = n - 1; i >= 3; i--)
    a[i] -= a[i + lag] / 2;
}

KERNEL void channels(int count, int n, int lag, double **y) {
  for (int c = 0; c < count; c++)
    for (int i = lag; i < n; i++)
      y[c][i] += y[c][i - lag] / 2;
}

KERNEL void two_lags(int n, int first, int second, double *a) {
  for (int i = 100; i < n; i++)
    a[i] = (a[i - first] + a[i - second]) / 2;
}

int main(void) {
  // CHECK: isochron: folded ahead
  // CHECK: isochron: ran ahead
  // CHECK: isochron: folded ahead
  // CHECK: isochron: ran ahead
  // CHECK: isochron: folded ahead
  // CHECK: isochron: ran ahead
  // CHECK: isochron: folded ahead
  // CHECK: isochron: ran ahead
  TRY(ahead(1000, 37, A));
  TRY(ahead(1000, 1, A));
  TRY(ahead(1000, 100, A));
  TRY(ahead(1000, 3000, A));
  // CHECK-COUNT-2: isochron: ran ahead
  TRY(ahead(1000, 0, A));
  TRY(ahead(1000, -37, A + 37));
  // CHECK: isochron: skipped ahead
  TRY(ahead(0, __INT_MAX__, A));

  // CHECK: isochron: folded comb
  // CHECK: isochron: ran comb
  // CHECK: isochron: folded comb
  // CHECK: isochron: ran comb
  // CHECK: isochron: ran comb
  // CHECK: isochron: skipped comb
  // CHECK: isochron: skipped comb
  TRY(comb(1000, 41, A, A + 1000));
  TRY(comb(1000, 4000000000U, A, B));
  TRY(comb(1000, 0, A, B));
  TRY(comb(1000, (size_t)-41, A, B));
  TRY(comb(1000, 41, A, A + 999));

  // CHECK: isochron: folded taps
  // CHECK: isochron: ran taps
  // CHECK: isochron: folded taps
  // CHECK: isochron: ran taps
  TRY(taps(2000, 53, A, I));
  TRY(taps(200, 1, A, I));
  // CHECK: isochron: folded downwards
  // CHECK: isochron: ran downwards
  TRY(downwards(2000, 29, A));
  // CHECK: isochron: folded channels
  // CHECK: isochron: ran channels
  TRY(channels(3, 900, 31, (double *[]){B, A, A + 900}));
  // CHECK: isochron: ran two_lags
  TRY(two_lags(2000, 31, 57, A));
}
