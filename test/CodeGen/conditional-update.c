// A cell that is stored only under a condition stays in a register, and is not
// written unless it changes.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-print=plan
// RUN: %{run} -isochron-target=cpu,multicore | FileCheck %s
// RUN: %if avx2 %{ %{run} -march=x86-64-v3 %}
// RUN: %if avx512f %{ %{run} -march=x86-64-v4 %}

// CHECK: for k, keep d[i][j]

#include "kernel.h"

enum { N = 53 };
static const float ReadOnly[N][N] = {{-5}};

NOINLINE void relax(int n, float d[n][n], float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        if (a[i][k] + b[k][j] < d[i][j])
          d[i][j] = a[i][k] + b[k][j];
}

int main(void) {
  void *a = k_floats(N * N, 1, 100), *b = k_floats(N * N, 1, 100);
  float *d = k_floats(N * N, 1, 40);
  relax(N, (void *)d, a, b);
  relax(N, (void *)ReadOnly, a, b);
  k_output(d, N * N, K_F32);
  return k_report();
}
