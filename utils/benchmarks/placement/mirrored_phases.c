/* Light that bounces between two facing screens, each the mirror image of the
 * other, and blurs on its way. */
#include "../kernel.h"

NOINLINE void kernel(int steps, int n, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < n; j++)
        b[i][j] =
            0.5 * a[n - 1 - i][j] + 0.25 * (a[n - 2 - i][j] + a[n - i][j]);
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.5 * b[n - 1 - i][j] +
                  0.25 * (b[n - 1 - i][j - 1] + b[n - 1 - i][j + 1]);
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(6000, 7), n = k_size(280, 67);
  void *a = k_doubles((size_t)n * n, 0, 1), *b = k_doubles((size_t)n * n, 0, 1);
  k_start();
  kernel(steps, n, a, b);
  k_stop();
  k_output(a, (size_t)n * n, K_F64);
  return k_report();
}
