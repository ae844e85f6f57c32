/* Cholesky factorisation, right-looking, of a lower triangle that is packed by
   columns, as LAPACK stores it. */
#include "../kernel.h"
#include <math.h>

#define L(i, j) a[(i) + (j) * (2 * n - (j) - 1) / 2]

NOINLINE void kernel(int n, double *a) {
  for (int k = 0; k < n; k++) {
    L(k, k) = sqrt(L(k, k));
    for (int i = k + 1; i < n; i++)
      L(i, k) /= L(k, k);
    for (int j = k + 1; j < n; j++)
      for (int i = j; i < n; i++)
        L(i, j) -= L(i, k) * L(j, k);
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(1500, 67);
  size_t count = (size_t)n * (n + 1) / 2;
  double *a = k_doubles(count, -1, 1);
  for (int i = 0; i < n; i++)
    L(i, i) += n;
  k_start();
  kernel(n, a);
  k_stop();
  k_output(a, count, K_F64);
  return k_report();
}
