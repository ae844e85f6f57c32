// The bound of k is a quotient whose dividend is negative in the lanes past the
// end of i. Divided as unsigned, it would make the loop all but endless.
// REQUIRES: avx512f
// RUN: %same-output %s %kernel-h -march=x86-64-v4 -isochron-force \
// RUN:   -isochron-l2-bytes=65536

#include "kernel.h"

int64_t a[67][66], b[66][66][66], c[66];

NOINLINE void kernel(int n) {
  int64_t least = 1;
  for (int i = 0; i < n; i++) {
    for (int j = i; j < n; j++)
      for (int k = i; k < n; k += 3)
        a[i + 1][k] *= b[i][j][k];
    least = least < c[0] * a[i][0] ? least : c[0] * a[i][0];
    c[i] = least;
  }
}

int main(void) {
  for (int i = 0; i < 66; i++)
    for (int k = 0; k < 66; k++) {
      a[i][k] = k_rand() % 100;
      for (int j = 0; j < 66; j++)
        b[i][j][k] = k_rand() % 2 ? 1 : -1;
    }
  kernel(k_size(5, 5));
  k_output(a, sizeof a, K_U8);
  k_output(c, sizeof c, K_U8);
  return k_report();
}
