/* An American put on a binomial lattice: backward induction in place, over a
 * triangle, with a price table read at stride two. */
#include "kernel.h"

NOINLINE void kernel(int steps, double up, double down, const double *exercise,
                     double *value) {
  for (int t = steps - 1; t >= 0; t--)
    for (int i = 0; i <= t; i++) {
      double hold = up * value[i + 1] + down * value[i];
      double now = exercise[steps - t + 2 * i];
      value[i] = hold > now ? hold : now;
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(50000, 211);
  double *exercise = k_doubles(2 * steps + 1, 0, 1);
  double *value = k_doubles(steps + 1, 0, 2);
  k_start();
  kernel(steps, 0.51, 0.48999, exercise, value);
  k_stop();
  k_output(value, steps + 1, K_F64);
  return k_report();
}
