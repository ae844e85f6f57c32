/* The product of two matrices, as defined. Variable-length arrays and a scalar
 * accumulator. */
#include "kernel.h"

NOINLINE void kernel(int rows, int cols, int inner, double a[rows][inner],
                     double b[inner][cols], double c[rows][cols]) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++) {
      double sum = 0;
      for (int k = 0; k < inner; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int rows = k_size(900, 37), cols = k_size(950, 67), inner = k_size(1000, 29);
  void *a = k_doubles((size_t)rows * inner, -1, 1);
  void *b = k_doubles((size_t)inner * cols, -1, 1);
  void *c = k_alloc((size_t)rows * cols, sizeof(double));
  k_start();
  kernel(rows, cols, inner, a, b, c);
  k_stop();
  k_output(c, (size_t)rows * cols, K_F64);
  return k_report();
}
