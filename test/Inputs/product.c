// A nest that gains at its size, and is large enough for threads.
#include "data.h"

enum { N = 150 };
double A[N][N], B[N][N], C[N][N];

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[j][k];
}

int main(void) {
  FILL(double, A, 1000);
  FILL(double, B, 1000);
  product(N, C, A, B);
  SHOW(C);
}
