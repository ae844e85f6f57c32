// With no budget for exact analysis, the nests are transformed all the same.
// RUN: %same-output %s -isochron-force -isochron-dependence-operations=0 \
// RUN:   -isochron-target=cpu,multicore | FileCheck %s
// RUN: %same-output %s -isochron-force | not grep approximated
#include <stdio.h>

enum { Size = 61 };
static unsigned A[Size][Size], B[Size][2 * Size];

__attribute__((noinline)) static void sweep(int N) {
  // CHECK: :[[@LINE+1]]:{{.*}}; some dependences were approximated
  for (int I = 1; I < N; ++I)
    for (int J = 0; J < N; ++J)
      A[I][J] += 3 * A[I - 1][J > 0 ? J - 1 : 0] + 5 * A[I / 2][J];
}

__attribute__((noinline)) static void scatter(int N) {
  // CHECK: :[[@LINE+1]]:{{.*}}; some dependences were approximated
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      B[I / 3][I + J] = 7 * B[I / 3][2 * J] + A[I][J];
}

int main(int Count, char **Arguments) {
  for (int I = 0; I < Size; ++I)
    for (int J = 0; J < Size; ++J)
      A[I][J] = I * 131 + J;
  sweep(Size + 1 - Count);
  scatter(Size + 1 - Count);
  unsigned Hash = 0;
  for (int I = 0; I < Size; ++I)
    for (int J = 0; J < Size; ++J)
      Hash = Hash * 31 + A[I][J] + 3 * B[I][J] + 5 * B[I][Size + J];
  printf("%u\n", Hash);
}
