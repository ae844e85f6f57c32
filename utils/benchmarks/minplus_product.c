/* The cheapest two-leg journeys: a product over the (min, +) semiring, on
 * integers in flat arrays. */
#include "kernel.h"

NOINLINE void kernel(int n, const int *first, const int *second, int *best) {
  for (int from = 0; from < n; from++)
    for (int to = 0; to < n; to++)
      for (int via = 0; via < n; via++) {
        int cost = first[from * n + via] + second[via * n + to];
        best[from * n + to] =
            cost < best[from * n + to] ? cost : best[from * n + to];
      }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(800, 45);
  size_t count = (size_t)n * n;
  int *first = k_ints(count, 10000), *second = k_ints(count, 10000);
  int *best = k_ints(count, 20000);
  k_start();
  kernel(n, first, second, best);
  k_stop();
  k_output(best, count, K_I32);
  return k_report();
}
