/* A = LDL' by columns, in the lower triangle, with D in its own array.
 * Fixed-size rows with run-time bounds. */
#include "kernel.h"

enum { MAX_ORDER = 1400 };

NOINLINE void kernel(int n, double a[][MAX_ORDER], double *d) {
  for (int col = 0; col < n; col++) {
    d[col] = a[col][col];
    for (int k = 0; k < col; k++)
      d[col] -= a[col][k] * a[col][k] * d[k];
    for (int row = col + 1; row < n; row++) {
      for (int k = 0; k < col; k++)
        a[row][col] -= a[row][k] * a[col][k] * d[k];
      a[row][col] /= d[col];
    }
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(MAX_ORDER, 69);
  void *a = k_dominant(n, MAX_ORDER);
  double *d = k_alloc(n, sizeof *d);
  k_start();
  kernel(n, a, d);
  k_stop();
  k_output(a, (size_t)n * MAX_ORDER, K_F64);
  k_output(d, n, K_F64);
  return k_report();
}
