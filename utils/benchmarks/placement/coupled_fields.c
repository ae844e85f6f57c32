/* Two species that react and diffuse on a grid with reflecting edges. */
#include "../kernel.h"

NOINLINE void kernel(int steps, int n, float u[n][n], float v[n][n],
                     float du[n][n], float dv[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        float rate = u[i][j] * v[i][j] / (1 + u[i][j]);
        du[i][j] = 0.2f * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] +
                           u[i][j + 1] - 4 * u[i][j]) +
                   0.05f * (1 - rate);
        dv[i][j] = 0.1f * (v[i - 1][j] + v[i + 1][j] + v[i][j - 1] +
                           v[i][j + 1] - 4 * v[i][j]) +
                   0.05f * (rate - v[i][j] + 1);
      }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        u[i][j] += du[i][j];
        v[i][j] += dv[i][j];
      }
    for (int j = 0; j < n; j++) {
      u[0][j] = u[1][j];
      u[n - 1][j] = u[n - 2][j];
    }
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(5000, 7), n = k_size(280, 67);
  void *u = k_floats((size_t)n * n, 0.5, 1),
       *v = k_floats((size_t)n * n, 0.5, 1);
  void *du = k_alloc((size_t)n * n, sizeof(float)),
       *dv = k_alloc((size_t)n * n, sizeof(float));
  k_start();
  kernel(steps, n, u, v, du, dv);
  k_stop();
  k_output(u, (size_t)n * n, K_F32);
  k_output(v, (size_t)n * n, K_F32);
  return k_report();
}
