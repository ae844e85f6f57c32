// Loops with narrow counters and odd steps over a one-plane array; the branch
// that would leave the plane is never taken.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

short A[1][3][3];
unsigned B[40][40];
NOINLINE void kernel(unsigned char on, signed char n) {
  for (short i = 0; i < 40; i += 3)
    for (signed char j = 0; j < n; j += 4) {
      B[j][i] += i;
      if (on)
        for (unsigned char k = on; k < 3; k++)
          A[i + 1][k][j % 3] = B[i][k];
    }
}
int main(void) {
  FILL(unsigned, B, 100);
  kernel(0, 37);
  kernel(200, 21);
  SHOW(A);
  SHOW(B);
}
