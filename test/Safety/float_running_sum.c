// Row sums of single-precision values of very different size, so that any
// change in the order of additions shows.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

float A[64][1000], S[64];
NOINLINE void kernel(int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      S[i] += A[i][j];
}
NOINLINE float total(int n, int m) {
  float s = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      s += A[i][j];
      A[i][j] = -A[i][j];
    }
  return s;
}
int main(void) {
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 1000; j++) {
      int v = next(2001) - 1000;
      A[i][j] = (float)v * (float)(1 << next(24));
    }
  kernel(64, 1000);
  SHOW(S);
  printf("%a\n", total(64, 1000));
}
