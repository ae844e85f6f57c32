/* Right-looking elimination without pivoting, in place, with the multiplier in
 * a scalar. A variable-length array. */
#include "kernel.h"

NOINLINE void kernel(int n, double a[n][n]) {
  for (int pivot = 0; pivot < n - 1; pivot++)
    for (int row = pivot + 1; row < n; row++) {
      double multiplier = a[row][pivot] / a[pivot][pivot];
      a[row][pivot] = multiplier;
      for (int col = pivot + 1; col < n; col++)
        a[row][col] -= multiplier * a[pivot][col];
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(2000, 75);
  void *a = k_dominant(n, n);
  k_start();
  kernel(n, a);
  k_stop();
  k_output(a, (size_t)n * n, K_F64);
  return k_report();
}
