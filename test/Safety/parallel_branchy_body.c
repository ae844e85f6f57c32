// Several parallel nests in sequence, with data-dependent branches in their
// bodies and a scalar carried from one to the next.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

int A[96][96], B[96][96], C[96][96];
NOINLINE int kernel(int cut) {
  int bias = A[1][1] + cut;
  for (int r = 0; r < 3; r++) {
    for (int i = 0; i < 90; i++)
      for (int j = 0; j < 90; j++) {
        int v = A[j][i];
        if (v > cut) {
          B[i][j] = v - bias;
          if (v & 1)
            C[i][j] += v;
        } else
          C[i][j] -= bias;
      }
    bias = C[2][3] & 15;
    for (int i = 0; i < 90; i++)
      for (int j = 0; j < 90; j++)
        A[i][j] = (B[j][i] + C[i][j] + bias) & 127;
  }
  return bias;
}
int main(void) {
  FILL(int, A, 100);
  printf("%d\n", kernel(40));
  SHOW(A);
  SHOW(B);
  SHOW(C);
}
