/* The cheapest bracketing of a chain of matrix products, by growing length. A
 * global table of fixed size. */
#include "kernel.h"
#include <limits.h>

enum { MAX_CHAIN = 1400 };
int cost[MAX_CHAIN][MAX_CHAIN];

NOINLINE void kernel(int n, const int *side) {
  for (int length = 1; length < n; length++)
    for (int first = 0; first + length < n; first++) {
      int last = first + length, best = INT_MAX;
      for (int cut = first; cut < last; cut++) {
        int total = cost[first][cut] + cost[cut + 1][last] +
                    side[first] * side[cut + 1] * side[last + 1];
        if (total < best)
          best = total;
      }
      cost[first][last] = best;
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(MAX_CHAIN, 71);
  int *side = k_ints(n + 1, 90);
  for (int i = 0; i <= n; i++)
    side[i] += 10;
  k_start();
  kernel(n, side);
  k_stop();
  k_output(cost, (size_t)n * MAX_CHAIN, K_I32);
  return k_report();
}
