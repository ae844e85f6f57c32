// Remainders of bytes beside doubles fill only a part of a vector register.
// REQUIRES: avx2
// RUN: %same-output %s %kernel-h -march=x86-64-v3 -isochron-force \
// RUN:   | grep 'vector lanes'

#include "kernel.h"

NOINLINE void scale(int n, double *restrict out, const uint8_t *factor,
                    const uint8_t *in) {
  for (int i = n - 1; i >= 0; i--)
    out[i] = 0.7 * ((factor[0] % 3) * (in[i] % 3));
}

int main(void) {
  int n = k_size(57, 57);
  double *out = k_doubles(n, 0, 1);
  uint8_t *factor = k_bytes(1, 1);
  factor[0] = 2;
  scale(n, out, factor, k_bytes(n, 256));
  k_output(out, n, K_F64);
  return k_report();
}
