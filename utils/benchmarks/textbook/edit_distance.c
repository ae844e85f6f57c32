/* Levenshtein's distance between two strings. */
#include "../kernel.h"

NOINLINE void kernel(int n, int m, const uint8_t *a, const uint8_t *b,
                     int d[n + 1][m + 1]) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) {
      int best = d[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
      if (d[i - 1][j] + 1 < best)
        best = d[i - 1][j] + 1;
      if (d[i][j - 1] + 1 < best)
        best = d[i][j - 1] + 1;
      d[i][j] = best;
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(2000, 53), m = k_size(2500, 71), calls = k_size(30, 1);
  uint8_t *a = k_bytes(n, 4), *b = k_bytes(m, 4);
  size_t cells = (size_t)(n + 1) * (m + 1);
  int *d = k_ints(cells, 50);
  k_start();
  for (int call = 0; call < calls; call++)
    kernel(n, m, a, b, (void *)d);
  k_stop();
  k_output(d, cells, K_I32);
  return k_report();
}
