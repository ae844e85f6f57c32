/* Explicit diffusion with the isotropic nine-point Laplacian, through a scratch
 * grid that is copied back. Variable-length arrays. */
#include "kernel.h"

NOINLINE void kernel(int steps, int rows, int cols, float rate,
                     float u[rows][cols], float next[rows][cols]) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < rows - 1; y++)
      for (int x = 1; x < cols - 1; x++) {
        float sides = u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1];
        float corners = u[y - 1][x - 1] + u[y - 1][x + 1] + u[y + 1][x - 1] +
                        u[y + 1][x + 1];
        next[y][x] = u[y][x] + rate * (4 * sides + corners - 20 * u[y][x]);
      }
    for (int y = 1; y < rows - 1; y++)
      for (int x = 1; x < cols - 1; x++)
        u[y][x] = next[y][x];
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(150, 9), rows = k_size(2500, 41), cols = k_size(2500, 83);
  void *u = k_floats((size_t)rows * cols, 0, 1);
  void *next = k_alloc((size_t)rows * cols, sizeof(float));
  k_start();
  kernel(steps, rows, cols, 0.03f, u, next);
  k_stop();
  k_output(u, (size_t)rows * cols, K_F32);
  return k_report();
}
