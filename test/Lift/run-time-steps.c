// Loops that step by a run-time number, or divide their counters by one.
// RUN: %run-traced
#include "Data.h"
#include <limits.h>

KERNEL void scale(int n, int end, int inc, double *a) {
  for (int r = 0; r < n; r++)
    for (int i = 0; i < end; i += inc)
      a[i] = a[i] / 2 + r;
}

KERNEL void down(long first, long last, long step, double *a) {
  for (long i = first; i >= last; i -= step)
    a[i - last] += (double)i;
}

// The counter may wrap round and go on, or step backwards.
KERNEL void wraps(unsigned first, unsigned end, unsigned step, int *out) {
  for (unsigned i = first; i < end; i += step)
    *out++ = (int)i;
}

KERNEL void flat(int count, int width, const double *x, double *a) {
  for (int k = 0; k < count; k++)
    a[k / width * 64 + k % width] += x[k % width] * x[k / width];
}

KERNEL void patches(int channels, int size, int n, const double *a, double *b) {
  for (int c = 0; c < channels * size * size; c++)
    for (int x = 0; x < n; x++)
      b[c * n + x] =
          a[(c / size / size * 8 + c / size % size) * 64 + c % size + x];
}

int main(void) {
  // CHECK-COUNT-3: isochron: ran scale
  TRY(scale(5, 1000, 7, A));
  TRY(scale(5, 1001, 7, A));
  TRY(scale(5, 1, INT_MAX, A));
  // CHECK-COUNT-2: isochron: skipped scale
  TRY(scale(5, 0, 0, A));
  TRY(scale(5, -4, -3, A));

  // CHECK-COUNT-2: isochron: ran down
  TRY(down(900, -77, 13, A));
  TRY(down(-5, -5, 13, A));
  // CHECK-COUNT-2: isochron: skipped down
  TRY(down(-6, -5, 13, A));
  TRY(down(7, 5, LONG_MAX, A));

  // CHECK: isochron: ran wraps
  TRY(wraps(3, 1000, 9, I));
  // CHECK-COUNT-2: isochron: skipped wraps
  TRY(wraps(5, 4000000000U, 1500000000, I));
  TRY(wraps(100, 101, -7U, I));

  // CHECK: isochron: ran flat
  TRY(flat(20 * 37, 37, B, A));
  // CHECK-COUNT-3: isochron: skipped flat
  TRY(flat(20 * 37 + 1, 37, B, A));
  TRY(flat(20 * 37, -37, B + 100, A + 4000));
  TRY(flat(0, 0, B, A));

  // CHECK: isochron: ran patches
  TRY(patches(3, 16, 9, A, B));
  // CHECK-COUNT-2: isochron: skipped patches
  TRY(patches(4, 3, 50, A, B));
  TRY(patches(4, -3, 50, A + 4000, B));
}
