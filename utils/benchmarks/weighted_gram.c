/* The upper triangle of X'WX, the normal matrix of weighted least squares.
 * Fixed-size rows with run-time bounds; a product of three factors. */
#include "kernel.h"

enum { MAX_FEATURES = 700 };

NOINLINE void kernel(int samples, int features, const float *weight,
                     float x[][MAX_FEATURES], float gram[][MAX_FEATURES]) {
  for (int p = 0; p < features; p++)
    for (int q = p; q < features; q++)
      for (int s = 0; s < samples; s++)
        gram[p][q] += x[s][p] * weight[s] * x[s][q];
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int samples = k_size(2000, 43), features = k_size(MAX_FEATURES, 53);
  float *weight = k_floats(samples, 0, 1);
  void *x = k_floats((size_t)samples * MAX_FEATURES, -1, 1);
  void *gram = k_alloc((size_t)features * MAX_FEATURES, sizeof(float));
  k_start();
  kernel(samples, features, weight, x, gram);
  k_stop();
  k_output(gram, (size_t)features * MAX_FEATURES, K_F32);
  return k_report();
}
