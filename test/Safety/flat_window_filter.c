// A 5x5 integer window filter over a flat image with a constant row pitch and
// run-time rectangle bounds.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

enum { PITCH = 404, ROWS = 300 };
NOINLINE void kernel(int *restrict dst, const int *restrict src,
                     const int *restrict w, int x0, int x1, int y0, int y1) {
  for (int y = y0; y < y1; y++)
    for (int x = x0; x < x1; x++) {
      int acc = 0;
      for (int t = 0; t < 5; t++)
        for (int u = 0; u < 5; u++)
          acc += w[5 * t + u] * src[(y + t - 2) * PITCH + x + u - 2];
      dst[y * PITCH + x] = acc;
    }
}
int S[ROWS * PITCH], D[ROWS * PITCH], W[25];
int main(void) {
  FILL(int, S, 256);
  FILL(int, W, 9);
  for (int r = 0; r < 60; r++)
    kernel(D, S, W, 2, PITCH - 2, 2, ROWS - 2);
  SHOW(D);
}
