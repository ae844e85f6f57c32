// Image resampling with scalar temporaries and clamped, computed source
// coordinates; every output pixel is independent.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

enum { N = 512 };
int Src[N][N], Dst[N][N];
static int clamp(int v) { return v < 0 ? 0 : v > N - 2 ? N - 2 : v; }
NOINLINE void kernel(int n, int ca, int sa) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      int u = ca * x - sa * y, v = sa * x + ca * y;
      int col = clamp(u >> 8), row = clamp(v >> 8), f = u & 255;
      Dst[y][x] += (Src[row][col] * (256 - f) + Src[row][col + 1] * f) >> 8;
    }
}
int main(void) {
  FILL(int, Src, 256);
  for (int r = 0; r < 60; r++)
    kernel(N, 250 - r, r);
  SHOW(Dst);
}
