// A two-dimensional recurrence on the left and upper neighbours, written in row
// order.
// Its wavefront would be slower than one addition for each cell.
// RUN: %isochron-cc -O3 -c %s -o %t -Rpass-missed=isochron 2> %t.remarks
// RUN: grep "expected to be faster" %t.remarks
// RUN: %isochron-cc -O3 -c %s -o %t -Rpass-missed=isochron 2> %t.remarks \
// RUN:   -mllvm -isochron-target=multicore
// RUN: grep "expected to be faster" %t.remarks
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

enum { N = 1024 };
unsigned A[N][N];
NOINLINE void kernel(int n) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      A[i][j] = A[i - 1][j] + A[i][j - 1] + 1;
}
int main(void) {
  FILL(unsigned, A, 100);
  for (int r = 0; r < 60; r++)
    kernel(N);
  SHOW(A);
}
