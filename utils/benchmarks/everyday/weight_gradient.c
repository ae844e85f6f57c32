/* The gradient of a dilated one-dimensional convolution's weights. */
#include "../kernel.h"

NOINLINE void kernel(int channels, int taps, int length, const float *in,
                     const float *delta, float *grad) {
  for (int o = 0; o < channels; o++)
    for (int c = 0; c < channels; c++)
      for (int k = 0; k < taps; k++) {
        float *g = &grad[(o * channels + c) * taps + k];
        for (int t = 0; t + 2 * k < length; t++)
          *g += delta[o * length + t] * in[c * length + t + 2 * k];
      }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int channels = k_size(96, 19), taps = k_size(9, 3), length = k_size(3000, 41);
  float *in = k_floats((size_t)channels * length, -1, 1);
  float *delta = k_floats((size_t)channels * length, -1, 1);
  float *grad = k_floats((size_t)channels * channels * taps, -1, 1);
  k_start();
  kernel(channels, taps, length, in, delta, grad);
  k_stop();
  k_output(grad, (size_t)channels * channels * taps, K_F32);
  return k_report();
}
