/* Adds the outer product of each sample to a packed upper triangle, one
   rank-one update at a time. A running offset finds each column, as in the
   BLAS. */
#include "../kernel.h"

NOINLINE void kernel(size_t samples, size_t n, const double *x, double *ap) {
  for (size_t s = 0; s < samples; s++) {
    size_t kk = 0;
    for (size_t j = 0; j < n; j++) {
      for (size_t i = 0; i <= j; i++)
        ap[kk + i] += x[s * n + i] * x[s * n + j];
      kk += j + 1;
    }
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  size_t samples = k_size(1500, 37), n = k_size(1000, 61);
  size_t count = n * (n + 1) / 2;
  double *x = k_doubles(samples * n, -1, 1), *ap = k_doubles(count, -1, 1);
  k_start();
  kernel(samples, n, x, ap);
  k_stop();
  k_output(ap, count, K_F64);
  return k_report();
}
