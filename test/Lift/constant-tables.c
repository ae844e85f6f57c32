// Offsets from a constant table become constants, in reads and in writes.
// RUN: %same-output %s %kernel-h -fno-discard-value-names -isochron-force \
// RUN:   -isochron-print=model | FileCheck %s

// CHECK: model of a nest in spread
// CHECK-NOT: array dy
// CHECK-DAG: load a[y - 1][x]
// CHECK-DAG: load a[y][x + 1]
// CHECK-DAG: store b[y + 3n][x + 1]
// CHECK: remark: transformed

#include "kernel.h"

static const int dy[4] = {-1, 1, 0, 0}, dx[4] = {0, 0, -1, 1};

NOINLINE void spread(int n, float a[n][n], float b[4][n][n]) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      float sum = 0;
      for (int k = 0; k < 4; k++)
        sum += a[y + dy[k]][x + dx[k]];
      for (int k = 0; k < 4; k++)
        b[k][y + dy[k]][x + dx[k]] = sum * (float)k;
    }
}

int main(void) {
  int n = k_size(45, 45);
  size_t cells = (size_t)n * n;
  void *b = k_floats(4 * cells, 0, 1);
  spread(n, (void *)k_floats(cells, 0, 1), b);
  k_output(b, 4 * cells, K_F32);
  return k_report();
}
