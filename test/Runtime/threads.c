// Parallel tiles and a pipeline are right on any number of threads, even when
// fewer are granted than asked for.
// RUN: %clang -O3 %s -o %t.plain && %t.plain > %t.expected
// RUN: %isochron-cc -O3 %s -o %t -mllvm -isochron-target=multicore \
// RUN:   -mllvm -isochron-force -Rpass=isochron 2>&1 | FileCheck %s
// RUN: env OMP_NUM_THREADS=1 %t | diff %t.expected -
// RUN: env OMP_NUM_THREADS=2 %t | diff %t.expected -
// RUN: env OMP_NUM_THREADS=7 %t | diff %t.expected -
// RUN: env OMP_NUM_THREADS=70 %t | diff %t.expected -
// RUN: env OMP_NUM_THREADS=8 OMP_THREAD_LIMIT=2 KMP_WARNINGS=off %t | diff %t.expected -
// RUN: env OMP_DISPLAY_AFFINITY=true OMP_AFFINITY_FORMAT='thread %%n of %%N' %t 2>&1 \
// RUN:   | grep 'thread 2 of 3'

#include "../Inputs/data.h"

enum { N = 301 };
double A[N][N], B[N][N];

NOINLINE void triangle(int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} transformed
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        A[i][j] += B[i][k] * B[j][k];
}

NOINLINE void sweeps(int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} transformed
  for (int t = 0; t < 20; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        A[i][j] = (A[i - 1][j] + A[i][j - 1] + A[i][j + 1] + A[i + 1][j]) / 4;
}

int main(void) {
  FILL(double, B, 1000);
  triangle(N);
  sweeps(N);
  SHOW(A);
}
