// errno ends as in the original, whichever lane or thread meets the error, and
// lanes that the original skips neither set it nor trap.
// RUN: %same-output %s -isochron-force -isochron-target=cpu,multicore | FileCheck %s
// RUN: %same-output %s -isochron-force -march=native

#include "../Inputs/data.h"
#include <errno.h>
#include <math.h>

enum { N = 203 };
double A[N][N], B[N][N];
int P[N][N], Q[N][N];

NOINLINE void roots(int n, double floor) {
  // CHECK: :[[@LINE+1]]:{{.*}} transformed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (B[j][i] > floor)
        A[j][i] = sqrt(B[j][i]);
}

NOINLINE void logarithms(int n, double floor) {
  // CHECK: :[[@LINE+1]]:{{.*}} transformed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (B[j][i] > floor)
        A[j][i] = log(B[j][i]);
}

NOINLINE void quotients(int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} transformed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (Q[j][i])
        P[j][i] = P[j][i] / Q[j][i] + P[j][i] % Q[j][i];
}

static void report(void (*kernel)(int, double), double floor) {
  errno = EINTR;
  kernel(N, floor);
  printf("errno %d\n", errno);
  SHOW(A);
}

int main(void) {
  FILL(double, B, 1000);
  B[N - 2][N - 3] = -4;
  report(roots, 0);
  report(roots, -5);
  report(logarithms, 0);
  B[N - 2][N - 3] = 0;
  report(logarithms, -5);
  FILL(int, P, 1000);
  FILL(int, Q, 4);
  quotients(N);
  SHOW(P);
}
