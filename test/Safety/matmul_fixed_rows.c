// Matrix product through pointers to fixed-length rows, with a scalar
// accumulator; all values are small integers.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

enum { N = 600 };
NOINLINE void kernel(double (*restrict out)[N], double (*restrict l)[N],
                     double (*restrict r)[N]) {
  for (int y = 0; y < N; y++)
    for (int x = 0; x < N; x++) {
      double dot = 0;
      for (int t = 0; t < N; t++)
        dot += l[y][t] * r[t][x];
      out[y][x] = dot;
    }
}
double L[N][N], R[N][N], O[N][N];
int main(void) {
  FILL(double, L, 9);
  FILL(double, R, 9);
  kernel(O, L, R);
  SHOW(O);
}
