/* Gauss-Seidel sweeps for a 3-D Poisson problem: every loop carries a
 * dependence. Fixed-size planes with run-time bounds. */
#include "kernel.h"

enum { SIDE = 130 };

NOINLINE void kernel(int sweeps, int n, double u[][SIDE][SIDE],
                     double f[][SIDE][SIDE]) {
  for (int s = 0; s < sweeps; s++)
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          u[z][y][x] =
              (u[z - 1][y][x] + u[z + 1][y][x] + u[z][y - 1][x] +
               u[z][y + 1][x] + u[z][y][x - 1] + u[z][y][x + 1] - f[z][y][x]) /
              6;
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int sweeps = k_size(40, 5), n = k_size(SIDE, 27);
  size_t count = (size_t)n * SIDE * SIDE;
  void *u = k_doubles(count, -1, 1), *f = k_doubles(count, -1, 1);
  k_start();
  kernel(sweeps, n, u, f);
  k_stop();
  k_output(u, count, K_F64);
  return k_report();
}
