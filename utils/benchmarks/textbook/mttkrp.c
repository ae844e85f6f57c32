/* A tensor times the Khatri-Rao product of two factor matrices. */
#include "../kernel.h"

NOINLINE void kernel(int n, int rank, double x[n][n][n], double b[n][rank],
                     double c[n][rank], double m[n][rank]) {
  for (int i = 0; i < n; i++)
    for (int r = 0; r < rank; r++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          m[i][r] += x[i][j][k] * b[j][r] * c[k][r];
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(180, 11), rank = k_size(50, 13);
  double *x = k_doubles((size_t)n * n * n, -1, 1);
  double *b = k_doubles((size_t)n * rank, -1, 1);
  double *c = k_doubles((size_t)n * rank, -1, 1);
  double *m = k_doubles((size_t)n * rank, -1, 1);
  k_start();
  kernel(n, rank, (void *)x, (void *)b, (void *)c, (void *)m);
  k_stop();
  k_output(m, (size_t)n * rank, K_F64);
  return k_report();
}
