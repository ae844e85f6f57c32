/* Lagrange's interpolating polynomial at many points. */
#include "../kernel.h"

NOINLINE void kernel(int n, int points, const double *node, const double *value,
                     const double *x, double *y) {
  for (int p = 0; p < points; p++) {
    y[p] = 0;
    for (int i = 0; i < n; i++) {
      double basis = value[i];
      for (int j = 0; j < n; j++)
        if (j != i)
          basis *= (x[p] - node[j]) / (node[i] - node[j]);
      y[p] += basis;
    }
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(40, 9), points = k_size(150000, 75);
  double *node = k_doubles((size_t)n, -1, 1);
  double *value = k_doubles((size_t)n, -1, 1);
  double *x = k_doubles((size_t)points, -1, 1);
  double *y = k_doubles((size_t)points, -1, 1);
  k_start();
  kernel(n, points, node, value, x, y);
  k_stop();
  k_output(y, points, K_F64);
  return k_report();
}
