/* Gauss-Jordan elimination, without pivoting. */
#include "../kernel.h"

NOINLINE void kernel(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      if (i != k) {
        double factor = a[i][k] / a[k][k];
        for (int j = k + 1; j < n; j++)
          a[i][j] -= factor * a[k][j];
      }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(1200, 37);
  double *a = k_dominant(n, n);
  k_start();
  kernel(n, (void *)a);
  k_stop();
  k_output(a, (size_t)n * n, K_F64);
  return k_report();
}
