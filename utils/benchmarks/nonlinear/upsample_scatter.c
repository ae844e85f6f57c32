/* Interpolation by a factor that is known only at run time: each input sample
   adds a scaled copy of the filter to the output. */
#include "../kernel.h"

NOINLINE void kernel(int n, int taps, int factor, const float *x,
                     const float *filter, float *y) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < taps; k++)
      y[factor * i + k] += x[i] * filter[k];
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(100000, 83), taps = k_size(5121, 171);
  int factor = k_size(160, 35);
  size_t count = (size_t)factor * (n - 1) + taps;
  float *x = k_floats(n, -1, 1), *filter = k_floats(taps, -1, 1);
  float *y = k_alloc(count, sizeof *y);
  k_start();
  kernel(n, taps, factor, x, filter, y);
  k_stop();
  k_output(y, count, K_F32);
  return k_report();
}
