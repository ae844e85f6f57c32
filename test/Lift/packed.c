// Packed triangles become arrays of two dimensions, under guards.
//
// First, once the optimiser has rotated them and widened the counters.
// RUN: %clang -O2 -fno-unroll-loops -fno-vectorize -fno-slp-vectorize %s -S \
// RUN:   -emit-llvm -o %t.ll
// RUN: %same-output %t.ll -isochron-force
//
// RUN: %run-traced
// RUN: FileCheck %s --check-prefix=MODEL < %t.model
#include "Data.h"

// MODEL-LABEL: model of a nest in lower
// MODEL: load a[j][j]
// MODEL: store a[i][j]
KERNEL void lower(size_t n, double *a, const double *x) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j <= i; j++)
      a[i * (i + 1) / 2 + j] += a[j * (j + 1) / 2 + j] * x[j] / 64;
}

// The rows are as long as n says, whatever m is.
KERNEL void upper(int n, int m, double *a) {
  for (int i = 1; i < m; i++)
    for (int j = i; j < m; j++)
      a[i * n - i * (i + 1) / 2 + j] += a[(i - 1) * n - (i - 1) * i / 2 + j];
}

KERNEL void from_the_end(int n, double *a) {
  for (int j = n - 1; j >= 0; j--)
    for (int i = j; i < n; i++)
      a[n * (n + 1) / 2 - (n - j) * (n - j + 1) / 2 + i - j] += i + 2 * j;
}

KERNEL void pointer(int n, double *a, const double *x) {
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < j; i++)
      *a++ += x[i] * x[j];
    *a++ = x[j];
  }
}

KERNEL void backwards(int n, const double *a, double *x) {
  int kk = n * (n + 1) / 2 - 1;
  for (int j = n - 1; j >= 0; j--) {
    x[j] *= a[kk];
    int k = kk - 1;
    for (int i = j - 1; i >= 0; i--)
      x[i] -= x[j] * a[k--];
    kk -= j + 1;
  }
}

// Along a row of a triangle that is packed by columns.
KERNEL void across(int n, const double *a, double *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0, k = i; j <= i; k += n - j - 1, j++)
      y[i] += a[k];
}

// Rows of negative length count as empty, so the counter is not quadratic.
KERNEL void clamped(int n, int m, double *a) {
  int k = 0;
  for (int i = 0; i < n; i++)
    for (int j = i; j < m; j++)
      a[k++] = i - j;
}

// A condensed distance matrix has no diagonal.
KERNEL void condensed(int n, int *a) {
  for (int i = 0, k = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      a[k++] += i * 3 + j;
}

KERNEL void wrapping(unsigned first, unsigned n, unsigned char *a) {
  for (unsigned i = first; i < first + n; i++)
    for (unsigned j = 0; j < n && j <= i; j++)
      a[i * (i + 1) / 2 + j] += (unsigned char)(i + j);
}

KERNEL void narrow(int n, unsigned char *a) {
  unsigned short k = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      a[k++] += (unsigned char)j;
}

static unsigned char Bytes[1 << 20];

int main(void) {
  // CHECK: isochron: ran lower
  // CHECK: isochron: ran lower
  // CHECK: isochron: skipped lower
  TRY(lower(60, A, B));
  TRY(lower(60, A, A + 1830));
  TRY(lower(60, A, A + 1829));
  // CHECK: isochron: ran lower
  // CHECK: isochron: skipped lower
  TRY(lower(1, A, B));
  TRY(lower(0, A, B));

  // CHECK: isochron: ran upper
  // CHECK: isochron: ran upper
  // CHECK: isochron: skipped upper
  // CHECK: isochron: skipped upper
  TRY(upper(50, 50, A));
  TRY(upper(70, 50, A));
  TRY(upper(49, 50, A));
  TRY(upper(-3, 50, A + 4000));

  // CHECK: isochron: ran from_the_end
  TRY(from_the_end(45, A));
  // CHECK: isochron: ran pointer
  // CHECK: isochron: ran pointer
  // CHECK: isochron: skipped pointer
  TRY(pointer(60, A, B));
  TRY(pointer(60, A + 60, A));
  TRY(pointer(60, A + 59, A));
  // CHECK: isochron: ran backwards
  // CHECK: isochron: ran backwards
  // CHECK: isochron: skipped backwards
  TRY(backwards(40, A, B));
  TRY(backwards(40, A, A + 820));
  TRY(backwards(40, A, A + 819));
  // CHECK: isochron: ran across
  // CHECK: isochron: ran across
  TRY(across(40, A, B));
  TRY(across(40, A, A + 820));

  // CHECK: isochron: ran clamped
  // CHECK: isochron: skipped clamped
  TRY(clamped(30, 40, A));
  TRY(clamped(40, 30, A));
  // CHECK: isochron: ran condensed
  TRY(condensed(70, I));

  // CHECK: isochron: ran wrapping
  // CHECK: isochron: skipped wrapping
  TRY(wrapping(1000, 9, Bytes));
  TRY(wrapping(65536, 9, Bytes));
  // CHECK: isochron: ran narrow
  // CHECK: isochron: skipped narrow
  TRY(narrow(361, Bytes));
  TRY(narrow(362, Bytes));
  show(Bytes, sizeof Bytes);
}
