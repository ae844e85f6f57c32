/* Waves on a plate with fixed edges, on a staggered grid. */
#include "../kernel.h"

NOINLINE void kernel(int steps, int n, double h[n][n], double vx[n][n],
                     double vy[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++) {
        vx[i][j] -= 0.4 * (h[i][j] - h[i][j - 1]);
        vy[i][j] -= 0.4 * (h[i][j] - h[i - 1][j]);
      }
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < n - 1; j++)
        h[i][j] -= 0.4 * (vx[i][j + 1] - vx[i][j] + vy[i + 1][j] - vy[i][j]);
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(5000, 7), n = k_size(240, 67);
  size_t cells = (size_t)n * n;
  void *h = k_doubles(cells, -1, 1), *vx = k_alloc(cells, sizeof(double)),
       *vy = k_alloc(cells, sizeof(double));
  k_start();
  kernel(steps, n, h, vx, vy);
  k_stop();
  k_output(h, cells, K_F64);
  return k_report();
}
