// Four statements take turns in one loop, and two of them never run together.
// RUN: %same-output %s -isochron-force \
// RUN:   -isochron-scheduler=feautrier,darte-vivien

#include <stdio.h>

__attribute__((noinline)) void kernel(int n, int d, int *a, float *b) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < i * d; j++) {
      int row = j * (2 * n - j - 1) / 2 + d * d * n * n;
      b[row] = (float)a[2 * j + n];
      a[i + n] = n == 0 ? a[n - i] : b[row + i] > 0;
    }
}

int main(void) {
  int a[19];
  float b[76];
  for (int sign = -1; sign <= 1; sign += 2) {
    for (int e = 0; e < 76; e++)
      b[e] = (float)(a[e % 19] = sign * (e + 1));
    kernel(3, 2, a, b);
    printf("%d %d\n", a[4], a[5]);
  }
  return 0;
}
