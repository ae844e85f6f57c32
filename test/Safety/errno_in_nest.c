// A nest that reads or clears errno sees each call's own result.
// RUN: %same-output %s -isochron-force -isochron-target=cpu,multicore

#include "../Inputs/data.h"
#include <errno.h>
#include <math.h>

enum { N = 60 };
double A[N][N], B[N][N];
int Seen[N][N];

NOINLINE void reads(int n) {
  errno = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      A[i][j] = acos(B[i][j] / 98);
      Seen[i][j] = errno;
    }
}

NOINLINE void readsThrough(int n, const int *error) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      A[i][j] = acos(B[i][j] / 98);
      Seen[i][j] = *error;
    }
}

NOINLINE void clears(int n, int *error) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      *error = 0;
      A[i][j] = acos(B[i][j] / 98);
      Seen[i][j] = *error;
    }
}

static void report(void) {
  printf("errno %d\n", errno);
  SHOW(Seen);
  errno = 0;
}

int main(void) {
  FILL(double, B, 100);
  B[0][0] = B[N - 1][N - 1] = 0;
  errno = 0;
  reads(N);
  report();
  readsThrough(N, &errno);
  report();
  clears(N, &errno);
  report();
}
