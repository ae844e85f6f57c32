// Threads share the rows of a tight nest only if these are independent.
// RUN: %same-output %s %kernel-h -g -isochron-force -isochron-target=multicore \
// RUN:   | FileCheck %s
#include "kernel.h"

enum { N = 300 };
#define INSIDE ((x - 140) * (x - 140) + (y - 160) * (y - 160) <= r * r)

NOINLINE void independent(int n, int r, const float *in, float *out) {
  // CHECK-DAG: threads.c:[[@LINE+1]]:{{.*}} threads over tight rows
  for (int y = n - 1; y >= 0; y--, in += N)
    for (int x = 0; x < n; x++)
      if (INSIDE)
        out[y * N + x] += in[x] / 2;
}

NOINLINE void column_sums(int n, int r, const float *in, float *out) {
  // CHECK-DAG: threads.c:[[@LINE+1]]:{{.*}} polynomial domain{{[^;]*(; [^:]*: ([^t]|t[^h]).*)?$}}
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      if (INSIDE)
        out[x] += in[y * N + x];
}

int main(void) {
  float *a = k_floats(N * N, 0, 1), *b = k_floats(N * N, 0, 1);
  for (int r = 0; r < 220; r += 7) {
    independent(N - r / 4, r, a, b);
    // The arrays overlap, so the rows keep their order.
    independent(N, r, a, a);
    column_sums(N, r, b, a);
  }
  k_output(a, N * N, K_F32);
  k_output(b, N * N, K_F32);
  return k_report();
}
