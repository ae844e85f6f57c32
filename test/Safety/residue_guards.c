// A two-deep nest whose body is a chain of updates, each guarded by a different
// remainder test on the counters.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

unsigned A[200][200], B[200][200];
NOINLINE void kernel(int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      if ((i + j) % 3 == 0)
        A[i][j] += B[j][i];
      if ((i + 2 * j) % 5 == 1)
        B[i][j] += A[i][j];
      if ((2 * i + j) % 7 == 2)
        A[j][i] ^= B[i][j];
      if ((i + 3 * j) % 11 == 3)
        B[j][i] += 3;
    }
}
int main(void) {
  FILL(unsigned, A, 100);
  FILL(unsigned, B, 100);
  kernel(190, 180);
  SHOW(A);
  SHOW(B);
}
