/* The inverse of a lower triangular matrix, column by column. */
#include "../kernel.h"

NOINLINE void kernel(int n, double l[n][n], double x[n][n]) {
  for (int j = 0; j < n; j++) {
    x[j][j] = 1 / l[j][j];
    for (int i = j + 1; i < n; i++) {
      double sum = 0;
      for (int k = j; k < i; k++)
        sum += l[i][k] * x[k][j];
      x[i][j] = -sum / l[i][i];
    }
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(1200, 37);
  double *l = k_dominant(n, n);
  double *x = k_doubles((size_t)n * n, -1, 1);
  k_start();
  kernel(n, (void *)l, (void *)x);
  k_stop();
  k_output(x, (size_t)n * n, K_F64);
  return k_report();
}
