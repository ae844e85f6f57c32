/* An all-pass echo with a soft limiter, over many blocks of sound. The delay is
   known only at run time, and two signals feed back through it. */
#include "../kernel.h"

NOINLINE void kernel(int n, int delay, float gain, const float *x, float *v,
                     float *y) {
  for (int i = delay; i < n; i++) {
    float fed = x[i] + gain * v[i - delay] + 0.1f * y[i - delay];
    v[i] = fed / (1 + fed * fed);
    y[i] = v[i - delay] - gain * v[i];
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(48000, 1003), delay = k_size(1103, 45);
  int blocks = k_size(4000, 2);
  float *x = k_floats(n, -1, 1), *v = k_floats(n, -1, 1);
  float *y = k_floats(n, -1, 1);
  k_start();
  for (int block = 0; block < blocks; block++)
    kernel(n, delay, 0.7f, x, v, y);
  k_stop();
  k_output(v, n, K_F32);
  k_output(y, n, K_F32);
  return k_report();
}
