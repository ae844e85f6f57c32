// A floating-point exception reaches the caller, whichever thread raises it,
// and is not raised again by a later nest.
// RUN: %same-output %s -isochron-force -isochron-target=multicore | FileCheck %s

#include "../Inputs/data.h"
#include <fenv.h>

enum { N = 300 };
double A[N][N], B[N][N];

NOINLINE void invert(int steps, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} transformed{{.*}} one team
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        A[i][j] = 1 / B[i][j];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        B[i][j] = 1 / A[i][j] * A[n - 1][0] * A[0][n - 1];
  }
}

static void report(int row, int before) {
  for (int i = 0; i < N * N; i++)
    B[i / N][i % N] = i != row * N + row;
  feclearexcept(FE_ALL_EXCEPT);
  feraiseexcept(before);
  invert(2, N);
  printf("%d\n", fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW));
}

int main(void) {
  for (int row = 0; row < N; row += N / 4) {
    report(row, 0);
    report(N, 0);
    report(N, FE_INVALID);
  }
}
