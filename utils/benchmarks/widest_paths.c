/* The bottleneck capacity between all pairs: closure over the (max, min)
 * semiring, in place, on bytes. */
#include "kernel.h"

NOINLINE void kernel(int n, uint8_t width[n][n]) {
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++) {
        uint8_t in = width[from][via], out = width[via][to];
        uint8_t detour = in < out ? in : out;
        width[from][to] = detour > width[from][to] ? detour : width[from][to];
      }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(1200, 83);
  size_t count = (size_t)n * n;
  uint8_t *width = k_bytes(count, 256);
  /* Few edges, or every pair would end up with the same width. */
  for (size_t e = 0; e < count; e++)
    if (k_rand() % n > 3)
      width[e] = 0;
  k_start();
  kernel(n, (void *)width);
  k_stop();
  k_output(width, count, K_U8);
  return k_report();
}
