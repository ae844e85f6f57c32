// Scalars, conditionals and calls.
// RUN: %run-traced
// RUN: FileCheck %s --check-prefix=MODEL < %t.model
#include "Data.h"
#include <errno.h>
#include <math.h>

// One variable, and no copy between its phis.
// MODEL-LABEL: nest in accumulator
// MODEL: array sum rank 1 f64 temporary
// MODEL-NOT: array
// MODEL-COUNT-3: statement
// MODEL-NOT: statement
KERNEL void accumulator(int n, const double *a, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      if (j != i)
        sum += a[i * n + j];
    y[i] = sum;
  }
}

// The factor is read again, since the loop does not write its cell.
// MODEL-LABEL: nest in reread
// MODEL-NOT: temporary
// MODEL: load a[i][0]
KERNEL void reread(int n, double a[n][n]) {
  for (int i = 1; i < n; i++) {
    double factor = a[i][0];
    for (int j = 1; j < n; j++)
      a[i][j] -= factor * a[0][j];
  }
}

// Here it does.
// MODEL-LABEL: nest in saved
// MODEL: array factor rank 1 f64 temporary
KERNEL void saved(int n, double a[n][n]) {
  for (int i = 1; i < n; i++) {
    double factor = a[i][0];
    for (int j = 0; j < n; j++)
      a[i][j] -= factor * a[0][j];
  }
}

// MODEL-LABEL: nest in shuffled
KERNEL double shuffled(int n, double *a) {
  double x = 1, y = 2, z = 3;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double old = x;
      x = y;
      y = old;
      z = z * 0.5 + a[i * n + j];
      a[i * n + j] = old + z;
    }
  return x + 2 * y + z;
}

KERNEL long livesOn(int n, const int *a, int *row) {
  int i, j = -1, best = -1;
  _Bool any = 0;
  for (i = 0; i < n; i++)
    for (j = 0; j < i; j += 2) {
      any |= a[i * n + j] == 15;
      best = a[i * n + j] > best ? a[i * n + j] : best;
      row[i * n + j] = j;
    }
  return ((i * 1000L + j) * 1000 + best) * 2 + any;
}

KERNEL void localArray(int n, const double *a, double *y) {
  for (int i = 0; i < n; i++) {
    double sums[40] = {0};
    for (int k = 0; k < n; k++)
      for (int j = 0; j < 40; j++)
        sums[j] += a[k * 40 + j] * i;
    for (int j = 0; j < 40; j++)
      y[i * 40 + j] = sums[39 - j];
  }
}

// Nothing traps where its condition is false.
KERNEL void predicated(int n, const int *kind, const int *far, int *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      switch (kind[i * n + j]) {
      case 0:
        break;
      case 99:
        out[i * n + j] = far[j];
        break;
      default:
        out[i * n + j] += 100 / kind[i * n + j];
      }
}

struct Image {
  int size;
  double *pixels;
};

// Reading the size shows that the pointer beside it can be read.
KERNEL void siblingField(const double *a, const struct Image *to) {
  for (int j = 0; j < to->size; j++)
    for (int i = 0; i < to->size; i++)
      if (a[i * 40 + j] > 0)
        to->pixels[i * to->size + j] = 1;
}

// MODEL-LABEL: nest in oneError
// MODEL-NOT: array errno
KERNEL void oneError(int n, double least, const double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (a[i * n + j] > least)
        b[j * n + i] = sqrt(a[i * n + j]) > 0.5;
}

// MODEL-LABEL: nest in twoErrors
// MODEL: array errno
KERNEL void twoErrors(int n, const double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j * n + i] = log(a[j * n + i]) > -1;
}

HELPER void showErrno(void) {
  printf("errno %d\n", errno);
  errno = 0;
}

int main(void) {
  // CHECK: isochron: ran accumulator
  TRY(accumulator(30, A, B));
  // CHECK: isochron: ran reread
  TRY(reread(30, (void *)A));
  // CHECK: isochron: ran saved
  TRY(saved(30, (void *)A));
  // CHECK: isochron: ran shuffled
  TRY(printf("%a\n", shuffled(31, A)));
  // CHECK: isochron: ran livesOn
  TRY(printf("%ld\n", livesOn(30, I, J)));
  // CHECK: isochron: ran localArray
  TRY(localArray(30, A, B));
  // CHECK: isochron: ran predicated
  TRY(predicated(30, I, NULL, J));
  // CHECK: isochron: ran siblingField
  TRY(siblingField(B, &(struct Image){30, C}));

  errno = 0;
  // CHECK: isochron: ran oneError
  TRY(oneError(30, 0, B, C), showErrno());
  // CHECK: isochron: ran oneError
  TRY(oneError(30, -2, B, C), showErrno());
  // In the order of memory, the other error would come last.
  // CHECK: isochron: ran twoErrors
  TRY(A[5] = -1, A[60] = 0, twoErrors(30, A, B), showErrno());
  // CHECK: isochron: ran twoErrors
  TRY(A[5] = 0, A[60] = -1, twoErrors(30, A, B), showErrno());
}
