/* Repeated exponential smoothing of a series against its value one season
   earlier, in place. The length of a season is known only at run time. */
#include "../kernel.h"

NOINLINE void kernel(long passes, long n, long season, double *a) {
  for (long pass = 0; pass < passes; pass++)
    for (long i = 0; i < n; i++)
      a[i + season] = 0.75 * a[i + season] + 0.25 * a[i];
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  long passes = k_size(100, 7), n = k_size(4000000, 1003);
  long season = k_size(365, 37);
  double *a = k_doubles(n + season, -1, 1);
  k_start();
  kernel(passes, n, season, a);
  k_stop();
  k_output(a, n + season, K_F64);
  return k_report();
}
