// The extremes of twelve unrelated offsets have too many cases to work out.
// RUN: %isochron-cc -O3 -c %s -o %t -Rpass=isochron -mllvm -isochron-force \
// RUN:   -mllvm -isochron-target=gpu 2>&1 | FileCheck %s
// CHECK: it stays on the CPU

#define FOUR(k)                                                                \
  b[i + at[k]] + b[i + at[(k) + 1]] + b[i + at[(k) + 2]] + b[i + at[(k) + 3]]

void taps(float *restrict a, const float *b, const long *at) {
  for (long i = 0; i < 1000; i++)
    a[i] = FOUR(0) + FOUR(4) + FOUR(8);
}
