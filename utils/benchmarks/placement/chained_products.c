/* A Markov chain's distributions, each advanced by two transition matrices in
 * turn, then mixed with their neighbours'. */
#include "../kernel.h"

NOINLINE void kernel(int steps, int n, double x[n][n], double y[n][n],
                     double z[n][n], double p[n][n], double q[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        y[i][j] = 0;
        for (int k = 0; k < n; k++)
          y[i][j] += x[i][k] * p[k][j];
      }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        z[i][j] = 0;
        for (int k = 0; k < n; k++)
          z[i][j] += y[i][k] * q[k][j];
      }
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < n; j++)
        x[i][j] = 0.5 * (z[i - 1][j] + z[i + 1][j]);
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(4000, 7), n = k_size(96, 37);
  size_t cells = (size_t)n * n;
  void *x = k_doubles(cells, 0, 1), *y = k_doubles(cells, 0, 1),
       *z = k_doubles(cells, 0, 1);
  void *p = k_doubles(cells, 0, 2.0 / n), *q = k_doubles(cells, 0, 2.0 / n);
  k_start();
  kernel(steps, n, x, y, z, p, q);
  k_stop();
  k_output(x, cells, K_F64);
  return k_report();
}
