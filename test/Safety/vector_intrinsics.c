// A two-dimensional loop over vectors that uses an SSSE3 intrinsic in a
// function marked for that instruction set.
// REQUIRES: x86_64
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"
#include <tmmintrin.h>

__m128i A[64][64], B[64][64];
__attribute__((target("ssse3"))) NOINLINE void kernel(void) {
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      A[i][j] = _mm_maddubs_epi16(A[i][j], B[j][i]);
}
int main(void) {
  FILL(unsigned char, A, 256);
  FILL(unsigned char, B, 256);
  kernel();
  SHOW(A);
}
