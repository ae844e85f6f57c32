/* Dynamic time warping: each cell needs its left, upper and upper-left
 * neighbours. A variable-length table. */
#include "kernel.h"

static inline float smaller(float a, float b) { return a < b ? a : b; }

NOINLINE void kernel(int n, int m, const float *a, const float *b,
                     float cost[n][m]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      float gap = a[i] - b[j];
      cost[i][j] =
          gap * gap +
          smaller(smaller(cost[i - 1][j], cost[i - 1][j - 1]), cost[i][j - 1]);
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(2000, 67), m = k_size(2100, 91), calls = k_size(40, 1);
  float *a = k_floats(n, -1, 1), *b = k_floats(m, -1, 1);
  void *cost = k_floats((size_t)n * m, 0, 100);
  k_start();
  for (int call = 0; call < calls; call++)
    kernel(n, m, a, b, cost);
  k_stop();
  k_output(cost, (size_t)n * m, K_F32);
  return k_report();
}
