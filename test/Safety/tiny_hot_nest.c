// A small two-dimensional update over variable-length arrays, called very many
// times on an 8x8 block.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

unsigned A[8][8], B[8][8];
NOINLINE void kernel(long n, unsigned a[n][n], unsigned b[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i][j] = a[i][j] * 3 + b[i][j];
}
int main(void) {
  FILL(unsigned, A, 100);
  FILL(unsigned, B, 100);
  for (int r = 0; r < 100000; r++)
    kernel(8, A, B);
  SHOW(A);
}
