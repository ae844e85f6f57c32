/* A Chebyshev series at many points by Clenshaw's recurrence, which lives in
 * two scalars. */
#include "kernel.h"

NOINLINE void kernel(int points, int degree, const double *coefficient,
                     const double *x, double *y) {
  for (int p = 0; p < points; p++) {
    double last = 0, before = 0;
    for (int k = degree; k > 0; k--) {
      double next = coefficient[k] + 2 * x[p] * last - before;
      before = last;
      last = next;
    }
    y[p] = coefficient[0] + x[p] * last - before;
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int points = k_size(500000, 77), degree = k_size(400, 21);
  double *coefficient = k_doubles(degree + 1, -1, 1);
  double *x = k_doubles(points, -1, 1), *y = k_alloc(points, sizeof *y);
  k_start();
  kernel(points, degree, coefficient, x, y);
  k_stop();
  k_output(y, points, K_F64);
  return k_report();
}
