/* The dominant eigenvector of a matrix, by repeated products and
 * normalisations. */
#include "../kernel.h"

NOINLINE void kernel(int steps, int n, float a[n][n], float *x, float *y) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) {
      y[i] = 0;
      for (int j = 0; j < n; j++)
        y[i] += a[i][j] * x[j];
    }
    float first = y[0];
    for (int i = 0; i < n; i++)
      x[i] = y[i] / first;
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(6000, 7), n = k_size(480, 67);
  void *a = k_floats((size_t)n * n, 0.1, 1);
  float *x = k_floats(n, 0.1, 1), *y = k_floats(n, 0, 1);
  k_start();
  kernel(steps, n, a, x, y);
  k_stop();
  k_output(x, n, K_F32);
  return k_report();
}
