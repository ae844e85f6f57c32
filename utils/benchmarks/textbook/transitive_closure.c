/* Warshall's transitive closure of a relation. */
#include "../kernel.h"

NOINLINE void kernel(int n, uint8_t reach[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        reach[i][j] |= reach[i][k] & reach[k][j];
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(900, 83);
  uint8_t *reach = k_bytes((size_t)n * n, 250);
  for (int i = 0; i < n * n; i++)
    reach[i] = reach[i] == 0;
  k_start();
  kernel(n, (void *)reach);
  k_stop();
  k_output(reach, (size_t)n * n, K_U8);
  return k_report();
}
