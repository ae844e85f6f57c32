// A large nest runs as it was written if one of its loops is too short for the
// plan. Each kernel is called with such a shape, and then with long loops.
// RUN: %same-output %s %kernel-h
// RUN: %isochron-cc -O3 %s %kernel-h -mllvm -isochron-trace -o %t
// RUN: %t 2>&1 >/dev/null | grep -v chose | FileCheck %s

// CHECK:      skipped product
// CHECK-NEXT: ran product
// CHECK-NEXT: skipped rowSums
// CHECK-NEXT: ran rowSums
// CHECK-NEXT: skipped band
// CHECK-NEXT: ran band
// CHECK-NEXT: skipped eliminate
// CHECK-NEXT: ran eliminate

// No guard may scan indices that are as many as the iterations.
// RUN: %isochron-cc -O3 %s %kernel-h -S -emit-llvm -o - \
// RUN:   -mllvm -isochron-force | not grep isochron_find_range

#include "kernel.h"

NOINLINE void product(int m, int n, float *c, const float *a, const float *b) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

NOINLINE void rowSums(int m, int n, float *sums, const float *a) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      sums[i] += a[i * n + j];
}

NOINLINE void band(int n, int width, float *y, const float *a) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < i + width; j++)
      y[i] += a[i * width + j - i] * a[j];
}

NOINLINE void eliminate(int n, int width, double a[n][n]) {
  for (int k = 0; k < n; k++) {
    int end = k + width < n ? k + width : n;
    for (int i = k + 1; i < end; i++) {
      double factor = a[i][k] / a[k][k];
      for (int j = k + 1; j < end; j++)
        a[i][j] -= factor * a[k][j];
    }
  }
}

NOINLINE void lookUp(int n, uint8_t image[n][n], const uint8_t *from,
                     const uint8_t *table) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      image[i][j] = table[from[i * n + j]];
}

int main(void) {
  int n = k_size(600, 600), two = k_size(2, 2);
  size_t cells = (size_t)n * n;
  float *a = k_floats(cells, 0, 1), *out = k_floats(cells, 0, 1);
  product(two / 2, n, out, a, a);
  product(n, n, out, a, a);
  rowSums(two, n * n / 2, out, a);
  rowSums(n, n, out, a);
  band(n * n / 4, 2 * two, out, a);
  band(n, n, out, a);
  void *system = k_dominant(n, n);
  eliminate(n, 12 * two, system);
  eliminate(n, n, system);
  k_output(system, cells, K_F64);
  void *image = k_bytes(cells, 256);
  lookUp(n, image, k_bytes(cells, 256), k_bytes(256, 256));
  k_output(out, cells, K_F32);
  k_output(image, cells, K_U8);
  return k_report();
}
