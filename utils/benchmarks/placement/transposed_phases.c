/* A separable blur done as two passes along rows, each of which writes its
 * result transposed. */
#include "../kernel.h"

NOINLINE void kernel(int steps, int n, float a[n][n], float b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n - 1; j++)
        b[j][i] = 0.5f * a[i][j] + 0.25f * (a[i][j - 1] + a[i][j + 1]);
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n - 1; j++)
        a[j][i] = 0.5f * b[i][j] + 0.25f * (b[i][j - 1] + b[i][j + 1]);
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(3000, 7), n = k_size(360, 67);
  void *a = k_floats((size_t)n * n, 0, 1), *b = k_floats((size_t)n * n, 0, 1);
  k_start();
  kernel(steps, n, a, b);
  k_stop();
  k_output(a, (size_t)n * n, K_F32);
  return k_report();
}
