// Nests of short phases, one for each way in which the members of a team wait.
#include "data.h"

enum { N = 150, Steps = 12 };
double A[N][N], B[N][N], X[N], Y[N];

NOINLINE void sweeps(int steps, int n) {
  for (int t = 0; t < steps; t++) {
    for (int i = n - 2; i >= 0; i--)
      for (int j = 0; j < n; j++)
        A[i][j] = (A[i][j] + A[i + 1][j]) / 2 + B[i][j];
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++)
        A[i][j] = (A[i][j] + A[i][j - 1]) / 2;
    for (int i = 0; i < n; i++)
      for (int j = n - 2; j >= 0; j--)
        A[i][j] = (A[i][j] + A[i][j + 1]) / 2;
  }
}

NOINLINE void triangle(int steps, int n) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) {
      Y[i] = 1;
      for (int j = 0; j <= i; j++)
        Y[i] += B[i][j] * X[j];
    }
    double scale = Y[n / 2] + Y[0];
    for (int i = 0; i < n; i++)
      X[i] = Y[i] / scale;
  }
}

NOINLINE void stencil(int steps, int n) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        B[i][j] = (A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1]) / 4;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        A[i][j] = B[i][j];
  }
}

static void runAll(void) {
  FILL(double, A, 1000);
  FILL(double, B, 1000);
  FILL(double, X, 1000);
  for (int n = N; n > 2; n /= 7) {
    sweeps(Steps, n);
    triangle(Steps, n);
    stencil(Steps, n);
    SHOW(A);
    SHOW(X);
  }
}

int main(void) {
#ifdef _OPENMP
#pragma omp parallel
#pragma omp single
#endif
  runAll();
}
