/* The autocorrelation of a signal at many lags. */
#include "../kernel.h"

NOINLINE void kernel(int n, int lags, const float *x, float *r) {
  for (int lag = 0; lag < lags; lag++) {
    r[lag] = 0;
    for (int t = lag; t < n; t++)
      r[lag] += x[t] * x[t - lag];
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(200000, 301), lags = k_size(1500, 45);
  float *x = k_floats((size_t)n, -1, 1);
  float *r = k_floats((size_t)n, -1, 1);
  k_start();
  kernel(n, lags, x, r);
  k_stop();
  k_output(r, lags, K_F32);
  return k_report();
}
