/* Waves on a circular membrane that fills its grid, so that tight loops skip
   only a fifth of the points. */
#include "../kernel.h"

NOINLINE void kernel(int steps, int n, float *now, float *old) {
  int c = n / 2, r = c - 2;
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        if ((x - c) * (x - c) + (y - c) * (y - c) < r * r) {
          int at = y * n + x;
          old[at] =
              now[at] - old[at] +
              0.25f * (now[at - 1] + now[at + 1] + now[at - n] + now[at + n]);
        }
    float *swap = now;
    now = old;
    old = swap;
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(600, 5), n = k_size(1000, 41);
  size_t count = (size_t)n * n;
  float *now = k_floats(count, -1, 1), *old = k_floats(count, -1, 1);
  k_start();
  kernel(steps, n, now, old);
  k_stop();
  k_output(now, count, K_F32);
  return k_report();
}
