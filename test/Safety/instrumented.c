// Checks and counters that the compiler adds to a nest see what they would see
// without the plugin.
// RUN: %same-output %s -fsanitize=undefined -fsanitize-trap=undefined \
// RUN:   --allow-unchanged -isochron-force -isochron-target=cpu,multicore
// RUN: %same-output %s -ftrapv --allow-unchanged -isochron-force
// RUN: %isochron-cc -O3 %s -o %t -mllvm -isochron-force \
// RUN:   -fsanitize=array-bounds -fsanitize-trap=array-bounds
// RUN: %t && not --crash %t beyond
// RUN: %isochron-cc -O3 %s -o %t -mllvm -isochron-force -ftrapv
// RUN: not --crash %t with overflow

#include "../Inputs/data.h"

enum { N = 50 };
int A[N + 1][N], B[N][N];

NOINLINE void scale(int rows, int columns, int factor) {
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++)
      A[i][j] += B[i][j] * factor;
}

int main(int count, char **words) {
  FILL(int, B, 100);
  scale(N - 1, N + (count == 2), count == 3 ? 1 << 30 : 3);
  SHOW(A);
}
