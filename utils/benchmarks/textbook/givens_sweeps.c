/* Sequences of Givens rotations applied to neighbouring columns. */
#include "../kernel.h"

NOINLINE void kernel(int m, int n, int sweeps, double c[sweeps][n],
                     double s[sweeps][n], double a[m][n]) {
  for (int p = 0; p < sweeps; p++)
    for (int j = 0; j < n - 1; j++)
      for (int i = 0; i < m; i++) {
        double left = a[i][j], right = a[i][j + 1];
        a[i][j] = c[p][j] * left + s[p][j] * right;
        a[i][j + 1] = c[p][j] * right - s[p][j] * left;
      }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int m = k_size(1500, 27), n = k_size(1300, 33), sweeps = k_size(80, 5);
  double *c = k_doubles((size_t)sweeps * n, -1, 1);
  double *s = k_doubles((size_t)sweeps * n, -1, 1);
  double *a = k_doubles((size_t)m * n, -1, 1);
  k_start();
  kernel(m, n, sweeps, (void *)c, (void *)s, (void *)a);
  k_stop();
  k_output(a, (size_t)m * n, K_F64);
  return k_report();
}
