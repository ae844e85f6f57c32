// Pixels and channels that are treated alike become one loop, also around a
// window whose size is known only at run time and whose borders are clamped.
// DEFINE: %{run} = %same-output %s %kernel-h -fno-discard-value-names \
// DEFINE:   -isochron-force -isochron-trace
// RUN: %{run} | FileCheck %s
// RUN: %{run} -isochron-target=multicore
// RUN: env ISOCHRON_DEVICE=emulator %{run} -isochron-target=gpu

// CHECK: channels.c:[[@LINE+7]]:3: remark: transformed {{.*}} lanes of 'x_c'
// CHECK: channels.c:[[@LINE+14]]:3: remark: transformed {{.*}} lanes of 'x_c'

#include "kernel.h"

NOINLINE void sharpen(int n, uint8_t in[n][n][4], uint8_t out[n][n][4]) {
  // The first and last pixels stay.
  for (int y = 0; y < n; y++)
    for (int x = 1; x < n - 1; x++)
      for (int c = 0; c < 4; c++)
        out[y][x][c] = 3 * in[y][x][c] - in[y][x - 1][c] - in[y][x + 1][c];
}

NOINLINE void blur(int n, int r, const float *in, float *out) {
  // A pixel beyond the border repeats the border's.
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      for (int c = 0; c < 3; c++) {
        float sum = 0;
        for (int k = -r; k <= r; k++) {
          int at = x + k < 0 ? 0 : x + k >= n ? n - 1 : x + k;
          sum += in[(y * n + at) * 3 + c];
        }
        out[(y * n + x) * 3 + c] = sum;
      }
}

int main(void) {
  static const int sizes[] = {1, 7, 24, 131};
  for (unsigned which = 0; which < sizeof sizes / sizeof *sizes; which++) {
    int n = sizes[which];
    size_t pixels = (size_t)n * n;
    void *bytes = k_bytes(pixels * 4, 256);
    float *floats = k_floats(pixels * 3, 0, 1);
    sharpen(n, (void *)k_bytes(pixels * 4, 256), bytes);
    blur(n, k_size(4, 4), k_floats(pixels * 3, 0, 1), floats);
    k_output(bytes, pixels * 4, K_U8);
    k_output(floats, pixels * 3, K_F32);
  }
  return k_report();
}
