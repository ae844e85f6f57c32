// Every third byte is read and written with masks, also in the last, partly
// filled vector: a gather of bytes is slow to compile and to run.
// RUN: %same-output %s -isochron-force -march=native
// RUN: %if x86_64 %{ %isochron-cc -O3 -march=skylake-avx512 -S -emit-llvm %s -o - \
// RUN:   -mllvm -isochron-force -mllvm -isochron-print=ir 2>&1 >/dev/null | FileCheck %s \
// RUN:   --implicit-check-not=masked.gather --implicit-check-not=masked.scatter %}
// CHECK: masked.store.v64i8

#include "../Inputs/data.h"

enum { N = 203 };
unsigned char A[N][3 * N], B[N][3 * N];

NOINLINE void rotate_channels(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      A[i][3 * j] = B[i][3 * j + 2];
      A[i][3 * j + 1] = B[i][3 * j];
      A[i][3 * j + 2] = B[i][3 * j + 1];
    }
}

__attribute__((optnone)) int main(void) {
  FILL(unsigned char, A, 256);
  FILL(unsigned char, B, 256);
  rotate_channels(N);
  SHOW(A);
  FILL(unsigned char, B, 256);
  rotate_channels(70);
  SHOW(A);
}
