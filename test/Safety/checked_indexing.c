// A matrix product on flat buffers in which every subscript is checked against
// the buffer's length.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"
#include <stdlib.h>

enum { N = 400 };
static size_t at(size_t i, size_t len) {
  if (i >= len)
    abort();
  return i;
}
NOINLINE void kernel(size_t n, unsigned *restrict c, const unsigned *restrict a,
                     const unsigned *restrict b, size_t len) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++)
        c[at(i * n + j, len)] += a[at(i * n + k, len)] * b[at(k * n + j, len)];
}
unsigned A[N * N], B[N * N], C[N * N];
int main(void) {
  FILL(unsigned, A, 100);
  FILL(unsigned, B, 100);
  kernel(N, C, A, B, N * N);
  SHOW(C);
}
