// A floating-point nest is run once, then again after the program switches on
// flush-to-zero for subnormal results.
// REQUIRES: x86_64
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"
#include <xmmintrin.h>

float A[512][512], B[512][512];
NOINLINE void kernel(int n, float f) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      A[i][j] = B[j][i] * f;
}
int main(void) {
  FILL(float, B, 100);
  kernel(512, 2.0f);
  SHOW(A);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  for (int r = 0; r < 8; r++) {
    kernel(512, 0x1p-140f);
    SHOW(A);
  }
}
