/* A product of complex matrices, held as real and imaginary planes. */
#include "../kernel.h"

NOINLINE void kernel(int n, float ar[n][n], float ai[n][n], float br[n][n],
                     float bi[n][n], float cr[n][n], float ci[n][n]) {
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++)
      for (int i = 0; i < n; i++) {
        cr[j][i] += ar[k][i] * br[j][k] - ai[k][i] * bi[j][k];
        ci[j][i] += ar[k][i] * bi[j][k] + ai[k][i] * br[j][k];
      }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(1100, 35);
  float *ar = k_floats((size_t)n * n, -1, 1);
  float *ai = k_floats((size_t)n * n, -1, 1);
  float *br = k_floats((size_t)n * n, -1, 1);
  float *bi = k_floats((size_t)n * n, -1, 1);
  float *cr = k_floats((size_t)n * n, -1, 1);
  float *ci = k_floats((size_t)n * n, -1, 1);
  k_start();
  kernel(n, (void *)ar, (void *)ai, (void *)br, (void *)bi, (void *)cr,
         (void *)ci);
  k_stop();
  k_output(cr, (size_t)n * n, K_F32);
  k_output(ci, (size_t)n * n, K_F32);
  return k_report();
}
