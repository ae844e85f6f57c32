// Bounds are right where integers wrap or are huge, and where a store changes
// the shape. A load that the source does not make is not made for a bound.
// RUN: %same-output %s %kernel-h -isochron-force | FileCheck %s
// RUN: %same-output %s %kernel-h -isochron-force -fwrapv | FileCheck %s
#include "kernel.h"

enum { N = 40 };
static uint8_t marks[N][N];
static int cells[N * N];

#define DISC(name, T)                                                          \
  NOINLINE void name(T x0, T y0, T cx, T cy, T limit) {                        \
    for (int i = 0; i < N; i++)                                                \
      for (int j = 0; j < N; j++) {                                            \
        T dx = (T)(x0 + j - cx), dy = (T)(y0 + i - cy);                        \
        if ((T)(dx * dx + dy * dy) <= limit)                                   \
          marks[i][j] = marks[i][j] * 3 + 1;                                   \
      }                                                                        \
  }
// CHECK-DAG: ranges.c:[[@LINE+1]]:{{.*}} tight loops
DISC(disc_u32, uint32_t)
// CHECK-DAG: ranges.c:[[@LINE+1]]:{{.*}} tight loops
DISC(disc_u64, uint64_t)
// CHECK-DAG: ranges.c:[[@LINE+1]]:{{.*}} tight loops
DISC(disc_i64, int64_t)
// CHECK-DAG: ranges.c:[[@LINE+1]]:{{.*}} tight loops
DISC(disc_i8, int8_t)

NOINLINE void moving_disc(int rows, int columns, const int *shape, int *out) {
  // CHECK-DAG: ranges.c:[[@LINE+1]]:{{.*}} tight loops
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++)
      if ((x - shape[0]) * (x - shape[0]) + y * y <= shape[1] * shape[1])
        out[y * N + x] = (out[y * N + x] + x + y) % 31;
}

NOINLINE void far_disc(int rows, int columns, const long *radius) {
  // CHECK-DAG: ranges.c:[[@LINE+1]]:{{.*}} tight loops
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++)
      if (x * x + y * y <= *radius * *radius)
        cells[y * N + x] ^= 1;
}

K_HELPER uint64_t near_a_power(int most) {
  uint64_t value = (1ULL << k_rand() % most) + k_rand() % 64 - 32;
  return k_rand() % 4 ? value : -value;
}

int main(void) {
  for (int round = 0; round < 3000; round++) {
    uint64_t cx = near_a_power(64), cy = near_a_power(64);
    uint64_t dx = near_a_power(round % 2 ? 18 : 34), dy = near_a_power(17);
    // The circle passes through the box.
    uint64_t limit = (dx + k_rand() % N) * (dx + 9) + dy * dy + k_rand() % 3;
    disc_u32(cx + dx, cy + dy, cx, cy, limit);
    disc_u64(cx + dx, cy + dy, cx, cy, limit);
    disc_i8((int8_t)(dx % 8), (int8_t)dy, (int8_t)(cx % 8), 0, (int8_t)limit);
    int64_t reach = (int64_t)near_a_power(32) + (round % 2 ? 0 : 800000000);
    disc_i64(reach, 0, 0, 20, (reach + 20) * (reach + 20) + round % 3);
  }
  for (int at = 0; at < 3 * N; at++) {
    cells[at] = 15;
    cells[at + 1] = 20;
    moving_disc(N, N, cells + at, cells);
  }
  moving_disc(N, 0, NULL, NULL);
  far_disc(N, 0, NULL);
  far_disc(N, N, &(long){25});
  k_output(marks, sizeof marks, K_U8);
  k_output(cells, sizeof cells, K_U8);
  return k_report();
}
