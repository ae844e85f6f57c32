/* A second-order recursive filter along each row: independent lines whose
 * recurrence runs with unit stride. Variable-length arrays. */
#include "kernel.h"

NOINLINE void kernel(int channels, int length, float in[channels][length],
                     float out[channels][length]) {
  for (int c = 0; c < channels; c++)
    for (int t = 2; t < length; t++)
      out[c][t] = 0.2f * in[c][t] + 0.4f * in[c][t - 1] + 0.2f * in[c][t - 2] +
                  0.37f * out[c][t - 1] - 0.2f * out[c][t - 2];
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int channels = k_size(128, 37), length = k_size(4000, 101),
      calls = k_size(200, 1);
  void *in = k_floats((size_t)channels * length, -1, 1);
  void *out = k_alloc((size_t)channels * length, sizeof(float));
  k_start();
  for (int call = 0; call < calls; call++)
    kernel(channels, length, in, out);
  k_stop();
  k_output(out, (size_t)channels * length, K_F32);
  return k_report();
}
