/* Heat on a cylinder: the first and last rows are copies of the opposite edge.
 */
#include "../kernel.h"

NOINLINE void kernel(int steps, int n, double u[n][n], double next[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < n; j++) {
      u[0][j] = u[n - 2][j];
      u[n - 1][j] = u[1][j];
    }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = 0.6 * u[i][j] + 0.1 * (u[i - 1][j] + u[i + 1][j] +
                                            u[i][j - 1] + u[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = next[i][j];
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(6000, 7), n = k_size(280, 67);
  void *u = k_doubles((size_t)n * n, 0, 1),
       *next = k_alloc((size_t)n * n, sizeof(double));
  k_start();
  kernel(steps, n, u, next);
  k_stop();
  k_output(u, (size_t)n * n, K_F64);
  return k_report();
}
