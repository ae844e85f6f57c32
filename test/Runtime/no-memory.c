// When buffers cannot be had, the original loops run.
// RUN: %clang -O3 %s -Wl,--wrap=malloc -o %t.plain && %t.plain > %t.expected
// RUN: %isochron-cc -O3 %s -Wl,--wrap=malloc -o %t -mllvm -isochron-force
// RUN: %t 2> %t.log | diff %t.expected -
// RUN: FileCheck %s < %t.log
// CHECK: refused an allocation

#include "../Inputs/data.h"

enum { N = 100 };
double A[N][N], B[N][N], C[N][N];

// NOLINTNEXTLINE(bugprone-reserved-identifier)
void *__wrap_malloc(size_t bytes) {
  fprintf(stderr, "refused an allocation of %zu bytes\n", bytes);
  return NULL;
}

// Each pair of i and j gets a sum of its own.
NOINLINE void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += A[i][k] * B[j][k];
      C[i][j] += 1 / sum;
    }
}

int main(void) {
  FILL(double, A, 1000);
  FILL(double, B, 1000);
  product(N);
  SHOW(C);
}
