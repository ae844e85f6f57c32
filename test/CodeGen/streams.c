// A nest that waits for memory prefetches its rows, and runs up to an aligned
// store first, wherever its arrays start.
// DEFINE: %{flags} = %s %kernel-h -fno-discard-value-names
// RUN: %same-output %{flags} -isochron-force -isochron-print=plan \
// RUN:   -isochron-vector-bits=512 | FileCheck %s
// RUN: %if avx512f %{ %same-output %{flags} -isochron-force -march=x86-64-v4 %}
// RUN: %if x86_64 %{ %isochron-cc -O3 %{flags} -mllvm -isochron-force \
// RUN:   -march=x86-64-v4 -S -emit-llvm -o - | FileCheck %s --check-prefix=IR %}

// CHECK: prefetch a[i][j]{{.*}}, prefetch b[i][j]

// IR: define internal {{.*}} @kernel.isochron
// IR-DAG: ptrtoint ptr
// IR-DAG: call void @llvm.prefetch

#include "kernel.h"

NOINLINE void kernel(int n, double a[n][n], double b[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      b[i][j] = a[i][j] * 3;
}

int main(void) {
  for (int n = 60; n < 68; n++) {
    size_t count = (size_t)n * n + 8;
    double *a = k_doubles(count, -1, 1), *b = k_doubles(count, -1, 1);
    kernel(n, (void *)a, (void *)(b + n % 8));
    k_output(b, count, K_F64);
  }
  return k_report();
}
