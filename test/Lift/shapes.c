// Dimensions and subscripts come back from every way of writing them.
// RUN: %run-traced
// RUN: FileCheck %s --check-prefix=MODEL < %t.model
#include "Data.h"
#include <string.h>

// MODEL-LABEL: nest in fixedRows
// MODEL: load a[i][i]
// MODEL: load a[i - 1][49]
// MODEL: store a[i][j]
KERNEL void fixedRows(int n, double a[][50]) {
  for (int i = 1; i < n; i++)
    for (int j = i + 1; j < n; j++)
      a[i][j] = a[i][i] + a[i - 1][49];
}

// MODEL-LABEL: nest in lastColumn
// MODEL: load a[i - 1][m]
// MODEL: store a[i][j]
KERNEL void lastColumn(int n, int m, double *a) {
  int width = m + 1;
  for (int i = 1; i < n; i++)
    for (int j = 0; j <= m; j++)
      a[i * width + j] = a[(i - 1) * width + m] + j;
}

// MODEL-LABEL: nest in walking
// MODEL: load a[j][i]
// MODEL: store b[i][j]
KERNEL void walking(int n, int m, const double *a, double *b) {
  for (int i = 0; i < n; i++) {
    const double *p = a + i;
    for (int j = 0; j < m; j++, p += n)
      *b++ = *p;
  }
}

// MODEL-LABEL: nest in channels
// MODEL: store b[y][x][{{c|2}}]
KERNEL void channels(int h, int w, const double *a, double *b) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < 3; c++)
        b[(y * w + x) * 3 + c] = a[(x * h + y) * 3 + c];
}

// MODEL-LABEL: nest in redBlack
// MODEL: array u rank 2
KERNEL void redBlack(int n, double u[n][n]) {
  for (int c = 0; c < 2; c++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1 + (i + c) % 2; j < n - 1; j += 2)
        u[i][j] = (u[i - 1][j] + u[i][j + 1]) / 2;
}

// MODEL-LABEL: nest in parity
// MODEL: array u rank 2
KERNEL void parity(int steps, int n, double u[2][n]) {
  for (int t = 1; t < steps; t++)
    for (int i = 1; i < n; i++)
      u[t % 2][i] = u[(t - 1) % 2][i - 1] * 0.5;
}

// MODEL-LABEL: nest in threeBuffers
// MODEL: array {{.*}} rank 2
KERNEL double *threeBuffers(int steps, int n, double *old, double *now,
                            double *next) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      next[i] = now[i - 1] + now[i + 1] - old[i];
    double *spare = old;
    old = now;
    now = next;
    next = spare;
  }
  return now;
}

// MODEL-LABEL: nest in copyBack
// MODEL: store b[i][j]
// MODEL: load b[j][k]
// MODEL-NEXT: store a[j][k]
KERNEL void copyBack(int steps, int n, int m, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n; i++)
      for (int j = 1; j < m; j++)
        b[i * m + j] = (a[(i - 1) * m + j] + a[i * m + j - 1]) / 2;
    memcpy(a, b, sizeof(double) * n * m);
  }
}

// MODEL-LABEL: nest in workspace
// MODEL-COUNT-2: array work{{.*}} rank 2
KERNEL void workspace(int n, int p, int q, double *work) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      work[p * q + i * n + j] = work[j * n + i];
}

struct Nearest {
  double distance;
  int which;
};

// MODEL-LABEL: nest in records
// MODEL-DAG: rank 1 f64 strided
// MODEL-DAG: rank 1 i32 strided
KERNEL void records(int n, const double *d, struct Nearest *best) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (d[i * n + j] < best[i].distance) {
        best[i].distance = d[i * n + j];
        best[i].which = j;
      }
}

// MODEL-LABEL: nest in clamped
// MODEL: load a[{{.*}} -> [(0)]
KERNEL void clamped(int n, int r, const double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int k = -r; k <= r; k++) {
      int at = i + k;
      if (at < 0)
        at = 0;
      else if (at >= n)
        at = 2 * n - 2 - at;
      b[i] += a[at];
    }
}

int main(void) {
  // CHECK: isochron: ran fixedRows
  TRY(fixedRows(50, (void *)A));
  // CHECK: isochron: ran lastColumn
  TRY(lastColumn(20, 30, A));
  // CHECK: isochron: ran walking
  TRY(walking(20, 30, A, B));
  // CHECK: isochron: ran channels
  TRY(channels(20, 30, A, B));
  // CHECK: isochron: ran redBlack
  TRY(redBlack(31, (void *)A));
  // CHECK: isochron: ran parity
  TRY(parity(9, 40, (void *)A));
  // CHECK: isochron: ran threeBuffers
  TRY(*threeBuffers(8, 40, C, A, B) = 9);
  // CHECK: isochron: ran copyBack
  TRY(copyBack(3, 20, 30, A, B));
  // CHECK: isochron: ran workspace
  TRY(workspace(20, 25, 16, A));
  struct Nearest *best = calloc(30, sizeof *best);
  // CHECK: isochron: ran records
  TRY(records(30, B, best));
  printf("%d %d\n", best[3].which, best[29].which);
  // CHECK: isochron: ran clamped
  TRY(clamped(50, 4, A, B));
}
