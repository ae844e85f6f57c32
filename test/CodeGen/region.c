// Where a condition on the counters holds for a whole gang, its loads need no
// masks; at the edge they keep them.
// REQUIRES: x86_64
// DEFINE: %{flags} = %s %kernel-h -march=x86-64-v3
// RUN: %if avx2 %{ %same-output %{flags} -isochron-force %}
// RUN: %isochron-cc -O3 %{flags} -mllvm -isochron-force -S -emit-llvm -o - \
// RUN:   | FileCheck %s

// CHECK: define internal {{.*}} @kernel.isochron
// CHECK-DAG: = load <8 x float>
// CHECK-DAG: @llvm.masked.load.v8f32

#include "kernel.h"

NOINLINE void kernel(int n, float a[n][n], float b[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (((i ^ j) & 32) == 0)
        b[i][j] += 2 * a[i][j];
}

int main(void) {
  int n = 107;
  void *a = k_floats((size_t)n * n, -1, 1), *b = k_floats((size_t)n * n, -1, 1);
  kernel(n, a, b);
  k_output(b, (size_t)n * n, K_F32);
  return k_report();
}
