// The TVPI scheduler's bands are tiled as those of the default are.
// RUN: %same-output %s -isochron-force -isochron-scheduler=tvpi | FileCheck %s
#include <stdio.h>

enum { Size = 70 };
static unsigned A[Size][Size], B[Size][Size];

__attribute__((noinline)) static void relax(int N, int Steps) {
  // CHECK: :[[@LINE+2]]:{{.*}}transformed the loop nest:
  // CHECK-NOT: exact solver
  for (int T = 0; T < Steps; ++T) {
    for (int I = 1; I < N - 1; ++I)
      for (int J = 1; J < N - 1; ++J)
        B[I][J] = A[I - 1][J] + A[I + 1][J] + A[I][J - 1] + A[I][J + 1];
    for (int I = 1; I < N - 1; ++I)
      for (int J = 1; J < N - 1; ++J)
        A[I][J] = B[I - 1][J] + B[I + 1][J] + B[I][J - 1] + B[I][J + 1];
  }
}

int main(int Count, char **Arguments) {
  for (int I = 0; I < Size; ++I)
    for (int J = 0; J < Size; ++J)
      A[I][J] = I * 131 + J;
  relax(Size + 1 - Count, 4 + Count);
  unsigned Hash = 0;
  for (int I = 0; I < Size; ++I)
    for (int J = 0; J < Size; ++J)
      Hash = Hash * 31 + A[I][J];
  printf("%u\n", Hash);
}
