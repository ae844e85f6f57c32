// An array of variable length that a nest declares becomes a temporary.
// RUN: %run-traced
#include "Data.h"

KERNEL void rows(int n, int m, const double *a, double *b) {
  for (int i = 0; i < n; i++) {
    double row[m];
    for (int j = 0; j < m; j++)
      row[j] = a[i * m + j] * 2;
    for (int j = 0; j < m; j++)
      b[i * m + j] = row[m - 1 - j] + row[0];
  }
}

KERNEL void growing(int n, const double *a, double *b) {
  for (int i = 1; i < n; i++) {
    double powers[i][2];
    for (int j = 0; j < i; j++) {
      powers[j][0] = a[j] + i;
      powers[j][1] = a[j] * a[j];
    }
    for (int j = 0; j < i; j++)
      b[i] += powers[j][0] * powers[i - 1 - j][1];
  }
}

// The address of the array is a result.
KERNEL void escapes(int n, int m, int *out) {
  for (int i = 0; i < n; i++) {
    _Alignas(64) char line[m];
    out[i] = (int)((size_t)(line + i) % 64);
  }
}

int main(void) {
  // CHECK: isochron: ran rows
  TRY(rows(40, 37, A, B));
  // CHECK: isochron: ran growing
  TRY(growing(60, A, B));
  TRY(escapes(40, 70, I));
}
