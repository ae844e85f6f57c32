/* Advection along a long line by the Lax-Wendroff scheme. */
#include "../kernel.h"

NOINLINE void kernel(int steps, int n, double c, double *u, double *half) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n - 1; i++)
      half[i] = 0.5 * (u[i] + u[i + 1]) - 0.5 * c * (u[i + 1] - u[i]);
    for (int i = 1; i < n - 1; i++)
      u[i] -= c * (half[i] - half[i - 1]);
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(300, 13), n = k_size(3000000, 211);
  double *u = k_doubles((size_t)n, -1, 1);
  double *half = k_doubles((size_t)n, -1, 1);
  k_start();
  kernel(steps, n, 0.4, u, half);
  k_stop();
  k_output(u, n, K_F64);
  return k_report();
}
