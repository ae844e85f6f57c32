// Nests that once broke the GPU target.
// RUN: %gpu-cc %force -Rpass=isochron %kernel-h %s -o %t 2>&1 | FileCheck %s
// RUN: %clang %kernel-h %s -o %t.plain && %t.plain > %t.expected
// RUN: %emulate ISOCHRON_TRACE=0 %t | diff %t.expected -

#include "kernel.h"

enum { N = 41 };
static const unsigned Table[8] = {3, 1, 4, 1, 5, 9, 2, 6};

/// A table that data indexes has no subscripts.
NOINLINE void lookUp(int Size, unsigned A[][N]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} stays on the CPU: data decides which elements
  for (int I = 0; I < Size; ++I)
    for (int J = 1; J < Size; ++J)
      A[I][J] += Table[A[I][J - 1] & 7];
}

/// The exact steps of its skewed tiles are too intricate to scan.
NOINLINE void strided(int Steps, int Size, unsigned A[][N]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} on the GPU, wavefronts of tiles
  for (int T = 0; T < Steps; ++T) {
    for (int I = 1; I < Size; I += 2)
      for (int J = 1; J < Size; ++J)
        A[J][I] = (A[J - 1][I] - J) * 3;
    for (int I = 1; I < Size; ++I) {
      A[I][0] = T;
      for (int J = 1; J < Size; ++J)
        A[I][J] += A[I][J - 1];
    }
  }
}

__attribute__((optnone)) int main(void) {
  void *A = k_ints(N * N, 100);
  lookUp(N, A);
  k_output(A, N * N, K_I32);
  strided(3, N, A);
  k_output(A, N * N, K_I32);
  return k_report();
}
