/* A contraction over two indices, out(a,b,c) = sum of u(a,k,c,l) v(l,b,k).
 * Global arrays of fixed size; only the outer bound is a run-time value. */
#include "kernel.h"

enum { A = 96, B = 60, C = 52, K = 36, L = 44 };
double u[A][K][C][L], v[L][B][K], out[A][B][C];

NOINLINE void kernel(int slices) {
  for (int a = 0; a < slices; a++)
    for (int b = 0; b < B; b++)
      for (int c = 0; c < C; c++)
        for (int k = 0; k < K; k++)
          for (int l = 0; l < L; l++)
            out[a][b][c] += u[a][k][c][l] * v[l][b][k];
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int slices = k_size(A, 3);
  size_t count = (size_t)slices * K * C * L;
  memcpy(u, k_doubles(count, -1, 1), count * sizeof(double));
  memcpy(v, k_doubles(sizeof v / sizeof(double), -1, 1), sizeof v);
  k_start();
  kernel(slices);
  k_stop();
  k_output(out, sizeof out / sizeof(double), K_F64);
  return k_report();
}
