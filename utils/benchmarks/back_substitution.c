/* Solves UX = B in place, one right-hand side after another. A loop that counts
 * down; variable-length arrays. */
#include "kernel.h"

NOINLINE void kernel(int n, int sides, double u[n][n], double x[n][sides]) {
  for (int s = 0; s < sides; s++)
    for (int row = n - 1; row >= 0; row--) {
      for (int col = n - 1; col > row; col--)
        x[row][s] -= u[row][col] * x[col][s];
      x[row][s] /= u[row][row];
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(1200, 51), sides = k_size(700, 35);
  void *u = k_dominant(n, n);
  void *x = k_doubles((size_t)n * sides, -1, 1);
  k_start();
  kernel(n, sides, u, x);
  k_stop();
  k_output(x, (size_t)n * sides, K_F64);
  return k_report();
}
