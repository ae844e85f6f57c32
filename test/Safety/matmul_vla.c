// Matrix product over variable-length arrays with 64-bit counters; all values
// are small integers.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

enum { N = 300 };
double L[N][N], R[N][N], O[N][N];
NOINLINE void kernel(long n, double o[restrict n][n], double l[restrict n][n],
                     double r[restrict n][n]) {
  for (long y = 0; y < n; y++)
    for (long x = 0; x < n; x++)
      for (long t = 0; t < n; t++)
        o[y][x] += l[y][t] * r[t][x];
}
int main(void) {
  FILL(double, L, 9);
  FILL(double, R, 9);
  kernel(N, O, L, R);
  SHOW(O);
}
