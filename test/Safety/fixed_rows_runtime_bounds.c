// A column-order update of a fixed-size two-dimensional array with run-time
// bounds; all iterations are independent.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

enum { N = 1024 };
unsigned A[N][N], B[N][N];
NOINLINE void kernel(int n, int m) {
  for (int x = 0; x < m; x++)
    for (int y = 0; y < n; y++)
      A[y][x] = A[y][x] * 3 + B[y][x];
}
int main(void) {
  FILL(unsigned, B, 100);
  for (int r = 0; r < 20; r++)
    kernel(N, N);
  SHOW(A);
}
