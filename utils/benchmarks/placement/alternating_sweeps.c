/* A recursive smoothing filter that runs down and up the columns of an image,
 * then to and fro along its rows, many times over. */
#include "../kernel.h"

NOINLINE void kernel(int steps, int n, double a, double u[n][n],
                     double source[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++)
        u[i][j] += a * (u[i - 1][j] - u[i][j]) + source[i][j];
    for (int i = n - 2; i >= 0; i--)
      for (int j = 0; j < n; j++)
        u[i][j] += a * (u[i + 1][j] - u[i][j]);
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++)
        u[i][j] += a * (u[i][j - 1] - u[i][j]);
    for (int i = 0; i < n; i++)
      for (int j = n - 2; j >= 0; j--)
        u[i][j] += a * (u[i][j + 1] - u[i][j]);
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(2000, 7), n = k_size(280, 67);
  void *u = k_doubles((size_t)n * n, 0, 1),
       *source = k_doubles((size_t)n * n, -0.01, 0.01);
  k_start();
  kernel(steps, n, 0.3, u, source);
  k_stop();
  k_output(u, (size_t)n * n, K_F64);
  return k_report();
}
