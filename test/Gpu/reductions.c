// Reductions that may be regrouped are spread over threads. The terms are small
// whole numbers, so every order gives the same bits.
// RUN: %gpu-cc %force -Rpass=isochron %kernel-h %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT
// RUN: %gpu-cc %force -ffast-math -Rpass=isochron %kernel-h %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAST
// RUN: %emulate %t 2>&1 | FileCheck %s --implicit-check-not='isochron: cpu'
// RUN: %gpu-test agree -ffast-math %kernel-h %s

// The tree of the first sum.
// CHECK: launch {{.*}}, 256 blocks of 256 threads
// CHECK: counted loads={{1[34][0-9][0-9][0-9][0-9]}}
// CHECK: launch {{.*}}, 1 blocks of 256 threads
// CHECK: launch {{.*}}, 1 blocks of 1 threads

#include "kernel.h"
#include <math.h>

NOINLINE unsigned checksum(int N, const unsigned *X) {
  unsigned Sum = 7;
  // STRICT: :[[#@LINE+2]]:{{.*}} on the GPU, threads over 'i%65536'
  // FAST: :[[#@LINE+1]]:{{.*}} on the GPU
  for (int I = 0; I < N; ++I)
    Sum ^= X[I] * X[I];
  return Sum;
}

NOINLINE float dot(int N, const float *X, const float *Y) {
  float Sum = 1;
  // STRICT-NOT: :[[#@LINE+2]]:{{.*}} on the GPU
  // FAST: :[[#@LINE+1]]:{{.*}} on the GPU, threads over
  for (int I = 0; I < N; ++I)
    Sum += X[I] * Y[I];
  return Sum;
}

NOINLINE float largestBelowDiagonal(int N, float A[N][N]) {
  float Top = -1000;
  // FAST: :[[#@LINE+1]]:{{.*}} on the GPU, threads over
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < I; ++J)
      Top = fmaxf(Top, A[I][J] - I - J - 9);
  return Top;
}

NOINLINE void relax(int Steps, int N, float A[N][N], float *Signs) {
  // FAST: :[[#@LINE+1]]:{{.*}} on the GPU, {{.*}}threads over
  for (int T = 0; T < Steps; ++T) {
    float Sign = 1;
    for (int I = 0; I < N; ++I)
      for (int J = 0; J < N; ++J)
        Sign *= 1 - 2 * ((int)A[I][J] & 1);
    for (int I = 0; I < N; ++I)
      for (int J = 0; J < N; ++J)
        A[I][J] += Sign * (I + 2 * J == T);
    Signs[T] = Sign;
  }
}

__attribute__((optnone)) int main(void) {
  enum { Long = 70001, Side = 67, Steps = 3 };
  int *Whole = k_ints(Long, 9);
  float *X = k_alloc(Long, sizeof(float)), Signs[Steps];
  for (int I = 0; I < Long; ++I)
    X[I] = Whole[I];
  printf("%u %u\n", checksum(Long, (unsigned *)Whole), checksum(0, NULL));
  printf("%f %f\n", dot(Long - 1, X, X + 1), dot(3, X, X));
  printf("%f\n", largestBelowDiagonal(Side, (void *)X));
  relax(Steps, Side, (void *)X, Signs);
  k_output(X, Long, K_F32);
  k_output(Signs, Steps, K_F32);
  return k_report();
}
