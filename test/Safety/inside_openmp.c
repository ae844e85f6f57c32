// A loop nest called from, and a loop nest written inside, an OpenMP parallel
// loop (also valid without -fopenmp).
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force
// RUN: %same-output %s -fopenmp --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s -fopenmp --allow-unchanged -isochron-target=cpu,multicore -isochron-force
// RUN: %same-output %s -fopenmp=libgomp --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s -fopenmp=libgomp --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

unsigned A[8][128][128], B[128][128];
NOINLINE void kernel(unsigned (*a)[128]) {
  for (int i = 0; i < 128; i++)
    for (int j = 0; j < 128; j++)
      a[i][j] = a[i][j] * 3 + B[j][i];
}
NOINLINE void outer(void) {
#pragma omp parallel for schedule(dynamic)
  for (int p = 0; p < 8; p++) {
    kernel(A[p]);
    for (int i = 0; i < 128; i++)
      for (int j = 0; j < 128; j++)
        A[p][j][i] += B[i][j] + p;
  }
}
int main(void) {
  FILL(unsigned, B, 100);
  for (int r = 0; r < 10; r++)
    outer();
  SHOW(A);
}
