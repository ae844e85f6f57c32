// Threads that already exist follow a change of the caller's rounding mode.
// RUN: %clang -O3 %s -lm -o %t.plain && %t.plain > %t.expected
// RUN: %isochron-cc -O3 %s -lm -o %t -mllvm -isochron-target=multicore \
// RUN:   -mllvm -isochron-force -Rpass=isochron 2>&1 | FileCheck %s
// RUN: env KMP_INHERIT_FP_CONTROL=false %t | diff %t.expected -

#include "../Inputs/data.h"
#include <fenv.h>

enum { N = 1000 };
float A[N][N], B[N][N];

NOINLINE void divide(int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} transformed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      A[i][j] = B[j][i] / 7;
}

int main(void) {
  FILL(float, B, 1000);
  int modes[] = {FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST};
  for (int m = 0; m < 4; m++) {
    fesetround(modes[m]);
    divide(N);
    SHOW(A);
  }
}
