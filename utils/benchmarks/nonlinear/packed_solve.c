/* Back substitution for many right-hand sides, one at a time, with an upper
   triangle that is packed by rows. */
#include "../kernel.h"

NOINLINE void kernel(int n, int sides, const double *u, double *x) {
  for (int s = 0; s < sides; s++)
    for (int i = n - 1; i >= 0; i--) {
      const double *row = u + i * n - i * (i + 1) / 2;
      double sum = x[s * n + i];
      for (int j = n - 1; j > i; j--)
        sum -= row[j] * x[s * n + j];
      x[s * n + i] = sum / row[i];
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(1000, 53), sides = k_size(600, 29);
  double *u = k_doubles((size_t)n * (n + 1) / 2, -1, 1);
  double *x = k_doubles((size_t)n * sides, -1, 1);
  for (int i = 0; i < n; i++)
    u[i * n - i * (i + 1) / 2 + i] += n;
  k_start();
  kernel(n, sides, u, x);
  k_stop();
  k_output(x, (size_t)n * sides, K_F64);
  return k_report();
}
