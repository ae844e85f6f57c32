// Where rows overlap, each sign and residue class of the stride has a version.
// RUN: %clang -O3 %s -o %t.plain && %t.plain > %t.expected
// RUN: %isochron-cc -O3 -mllvm -isochron-force -mllvm -isochron-trace \
// RUN:   -mllvm -isochron-dispatch=false -g -Rpass=isochron %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: %t > %t.actual 2> %t.trace && diff %t.expected %t.actual
// RUN: sort %t.trace | uniq -c | FileCheck %s
#include "Data.h"

// REMARK: for overlapping rows with a stride of at least 2 that is 0 modulo 2
// REMARK-SAME: at least 1 that is 1 modulo 2
// REMARK-SAME: at most -2 that is 0 modulo 2
// REMARK-SAME: at most -1 that is 1 modulo 2
KERNEL void gaps(int m, int p, double *a) {
  for (int i = 0; i <= m; i++)
    for (int j = 0; j <= m; j++)
      a[p * i + 2 * j] = a[p * i + 2 * j] / 2 + i - j;
}

// The read meets a write only for odd p.
KERNEL void parity(int n, int m, int p, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[p * i + 2 * j] = a[p * i + 2 * j + 1] / 2 + 1;
}

// REMARK: no version for overlapping rows of a: the step beside it is not from 1 to 4
KERNEL void wide(int m, int p, double *a) {
  for (int i = 0; i <= m; i++)
    for (int j = 0; j <= m; j++)
      a[p * i + 5 * j] *= 0.5;
}

KERNEL void two_strides(int m, int p, int q, double *a) {
  for (int i = 0; i <= m; i++)
    for (int j = 0; j <= m; j++)
      a[p * i + q * j] *= 0.5;
}

// Each stride but zero has a version, and rows 61 apart need none.
// CHECK: 100 isochron: folded gaps
// CHECK: 100 isochron: folded parity
// CHECK: 101 isochron: ran gaps
// CHECK: 100 isochron: ran parity
// CHECK: 1 isochron: ran two_strides
// CHECK: 1 isochron: ran wide
// CHECK: 1 isochron: skipped gaps
// CHECK: 1 isochron: skipped parity
// CHECK: 1 isochron: skipped two_strides
// CHECK: 1 isochron: skipped wide
HELPER void sweep(void) {
  for (int p = -50; p <= 50; p++) {
    TRY(gaps(30, p, A + 4000));
    TRY(parity(9, 43, p, A + 4000));
  }
}

int main(void) {
  sweep();
  TRY(gaps(30, 61, A));
  TRY(wide(9, 46, A));
  TRY(wide(9, 7, A));
  TRY(two_strides(9, 30, 3, A));
  TRY(two_strides(9, 6, 4, A));
}
