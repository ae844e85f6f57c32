// Generated code uses the instructions of its own function, and no others.
// REQUIRES: x86_64, avx2
// RUN: %same-output %s -isochron-force -isochron-target=cpu,multicore
// RUN: %isochron-cc -O3 -S %s -o - -mllvm -isochron-force \
// RUN:   | awk '/^[a-zA-Z_].*:/ { f = $1 } /ymm/ { print f }' | sort -u \
// RUN:   | FileCheck %s --implicit-check-not=plain --implicit-check-not=default \
// RUN:       --implicit-check-not=runtime --implicit-check-not=isochron_
// CHECK: cloned.avx2{{.*}}.isochron
// CHECK: fused.isochron

#include "../Inputs/data.h"

enum { N = 70 };
float A[N][N], B[N][N], C[N][N];

#define PRODUCT(name)                                                          \
  void name(int n) {                                                           \
    for (int i = 0; i < n; i++)                                                \
      for (int j = 0; j < n; j++)                                              \
        for (int k = 0; k < n; k++)                                            \
          C[i][j] += A[i][k] * (B[k][j] / 7);                                  \
  }

__attribute__((noinline, target("avx2,fma"))) PRODUCT(fused);
__attribute__((target_clones("avx2", "default"))) PRODUCT(cloned);
NOINLINE PRODUCT(plain);

__attribute__((optnone)) int main(void) {
  FILL(float, A, 1000);
  FILL(float, B, 1000);
  fused(N);
  cloned(N);
  plain(N);
  SHOW(C);
}
