// A loop nest whose outer bound is a 128-bit integer.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

unsigned A[128][128], B[128][128];
NOINLINE void kernel(__int128 n) {
  for (__int128 i = 0; i < n; i++)
    for (int j = 0; j < 128; j++)
      A[i][j] = A[i][j] * 3 + B[j][i];
}
int main(void) {
  FILL(unsigned, B, 100);
  kernel(100);
  SHOW(A);
}
