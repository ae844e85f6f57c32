/* Two reacting chemicals on a grid, with buffers exchanged by std::swap. */
#include "../kernel.h"
#include <utility>
#include <vector>

NOINLINE void kernel(int steps, int n, std::vector<float> &u,
                     std::vector<float> &v, std::vector<float> &next_u,
                     std::vector<float> &next_v) {
  auto laplacian = [n](const std::vector<float> &f, int i) {
    return f[i - 1] + f[i + 1] + f[i - n] + f[i + n] - 4 * f[i];
  };
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        int i = y * n + x;
        float reaction = u[i] * v[i] * v[i];
        next_u[i] =
            u[i] + 0.16f * laplacian(u, i) - reaction + 0.035f * (1 - u[i]);
        next_v[i] = v[i] + 0.08f * laplacian(v, i) + reaction - 0.1f * v[i];
      }
    std::swap(u, next_u);
    std::swap(v, next_v);
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(100, 5), n = k_size(1500, 39);
  size_t cells = (size_t)n * n;
  float *seed = k_floats(cells, 0.2, 0.4);
  std::vector<float> u(cells, 0.5f), v(seed, seed + cells), next_u = u,
                                                            next_v = v;
  k_start();
  kernel(steps, n, u, v, next_u, next_v);
  k_stop();
  k_output(v.data(), cells, K_F32);
  return k_report();
}
