// Product with a symmetric matrix stored as a triangle: a scatter, a scalar
// accumulator and a final update in one nest.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

enum { N = 400 };
unsigned S[N][N], B[N][N], C[N][N];
NOINLINE void kernel(int n) {
  for (int r = 0; r < n; r++)
    for (int c = 0; c < n; c++) {
      unsigned part = 0;
      for (int k = 0; k < r; k++) {
        C[k][c] += S[r][k] * B[r][c];
        part += S[r][k] * B[k][c];
      }
      C[r][c] = 3 * C[r][c] + S[r][r] * B[r][c] + part;
    }
}
int main(void) {
  FILL(unsigned, S, 100);
  FILL(unsigned, B, 100);
  FILL(unsigned, C, 100);
  kernel(N);
  kernel(N);
  SHOW(C);
}
