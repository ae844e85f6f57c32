// A row of 17 leaves one lane, whose byte must not be stored as a word.
// REQUIRES: avx512f
// RUN: %same-output %s %kernel-h -march=x86-64-v4 -isochron-force \
// RUN:   -isochron-vector-bits=256 | grep 'vector lanes'

#include "kernel.h"

NOINLINE void blend(uint8_t a[restrict][19], uint8_t b[][19]) {
  for (int i = 1; i < 18; i++)
    for (int j = 1; j < 18; j++)
      b[i][j] = (a[i][j] + b[i + 1][j] + a[i + 1][j] + b[i + 1][j]) / 4;
}

int main(void) {
  enum { Cells = 19 * 19 };
  void *b = k_bytes(Cells, 256);
  blend((void *)k_bytes(Cells, 256), b);
  k_output(b, Cells, K_U8);
  return k_report();
}
