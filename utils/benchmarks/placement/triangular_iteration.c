/* Jacobi's iteration for a lower triangular system. */
#include "../kernel.h"

NOINLINE void kernel(int steps, int n, double l[n][n], const double *b,
                     double *x, double *r) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) {
      r[i] = b[i];
      for (int j = 0; j <= i; j++)
        r[i] -= l[i][j] * x[j];
    }
    for (int i = 0; i < n; i++)
      x[i] += 0.001 * r[i] / l[i][i];
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(5000, 7), n = k_size(480, 67);
  void *l = k_dominant(n, n);
  double *b = k_doubles(n, -1, 1), *x = k_doubles(n, -1, 1),
         *r = k_doubles(n, 0, 1);
  k_start();
  kernel(steps, n, l, b, x, r);
  k_stop();
  k_output(x, n, K_F64);
  return k_report();
}
