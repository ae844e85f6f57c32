// An array whose last subscripts are all constants.
// RUN: %gpu-test agree %kernel-h %s | FileCheck %s
// CHECK: channels: {{[0-9]+}} launches

#include "kernel.h"

NOINLINE void kernel(int N, float Pixels[N][N][2]) {
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      Pixels[I][J][1] += Pixels[J][I][0];
}

int main(void) {
  int N = k_size(19, 0);
  void *Pixels = k_floats(N * N * 2, -1, 1);
  kernel(N, Pixels);
  k_output(Pixels, N * N * 2, K_F32);
  return k_report();
}
