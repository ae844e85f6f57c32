// Threads start only once the work so far has repaid starting them.
// RUN: %isochron-cc -O3 %s -o %t -mllvm -isochron-target=multicore
// RUN: env OMP_DISPLAY_AFFINITY=true OMP_AFFINITY_FORMAT='thread %%n' %t 2>&1 \
// RUN:   | FileCheck %s
// CHECK-NOT: thread
// CHECK: ran once
// CHECK: thread 1

#include "../Inputs/data.h"

enum { N = 64 };
double A[N][N], B[N][N], C[N][N];

NOINLINE void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}

int main(void) {
  product(N);
  puts("ran once");
  fflush(stdout);
  for (int repeat = 0; repeat < 500; repeat++)
    product(N);
}
