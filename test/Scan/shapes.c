// Nests under polynomial conditions get tight loops, and compute the same.
// RUN: %same-output %s %kernel-h -isochron-force | FileCheck %s
#include "kernel.h"

enum { N = 37 };
static unsigned a[N][N], b[N][N];
static float volume[N][N][N];
// Depends on the order of the points.
static uint64_t trail;
#define VISIT(v) (trail = trail * 1000003 + (uint64_t)(v))

NOINLINE void disc(int n, int cx, int cy, int r) {
  // CHECK-DAG: shapes.c:[[@LINE+1]]:{{.*}} tight loops scan its polynomial domain
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      if ((x - cx) * (x - cx) + (y - cy) * (y - cy) <= r * r)
        a[y][x] += b[y][x] + x;
}

NOINLINE void ring_and_rest(int n, int cx, int cy, int r) {
  // CHECK-DAG: shapes.c:[[@LINE+1]]:{{.*}} tight loops
  for (int y = n - 1; y >= 0; y--)
    for (int x = n - 1; x >= 0; x -= 2) {
      int d = (x - cx) * (x - cx) + (y - cy) * (y - cy);
      if (d >= 20 && d < 150)
        a[y][x] *= 3;
      else if (d > r * r)
        b[y][x] += d;
    }
}

NOINLINE void two_discs(int n, int cx, int cy, int r) {
  // CHECK-DAG: shapes.c:[[@LINE+1]]:{{.*}} tight loops
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      if (x * x + y * y < r * r || (x - cx) * (x - cx) + y * y < cy * cy)
        a[y][x] ^= 5;
      if (x != y && x * y < r * cx)
        b[y][x] += a[y][x];
    }
}

NOINLINE void ellipse(int n, long cx, long p, long q) {
  // CHECK-DAG: shapes.c:[[@LINE+1]]:{{.*}} tight loops
  for (long y = 0; y < n; y++)
    for (long x = 0; x < n; x++) {
      // The axes' squares may be zero or negative.
      if (p * (x - cx) * (x - cx) + q * (y - 9) * (y - 9) + x * y > p * q * 9)
        continue;
      a[y][x] += 7;
    }
}

NOINLINE void sphere(int n, int cx, int cy, int r) {
  // CHECK-DAG: shapes.c:[[@LINE+1]]:{{.*}} tight loops
  for (int z = 0; z < n; z++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        if ((x - cx) * (x - cx) + (y - cy) * (y - cy) + (z - 9) * (z - 9) <
            r * r)
          volume[z][y][x] += (float)x;
}

NOINLINE void circle_and_quartic(int n, int cx, int cy, int r) {
  // CHECK-DAG: shapes.c:[[@LINE+1]]:{{.*}} tight loops
  for (int y = -n; y < n; y++)
    for (int x = -n; x < n; x++) {
      long d = x * x + y * y;
      if (d == r * r)
        VISIT(x - y);
      if (d * d < cx * 30L * (x * x - y * y) + cy * x * x * x)
        VISIT(x * 64 + y);
    }
}

NOINLINE void count_and_pointer(int n, int cx, int cy, int r) {
  unsigned count = 0;
  // CHECK-DAG: shapes.c:[[@LINE+1]]:{{.*}} tight loops
  for (int y = 0; y < n; y++) {
    unsigned *p = a[y];
    for (int x = 0; x < n; x++, p++) {
      int inside = (x - cx) * (x - cx) + (y - cy) * (y - cy) <= r * r;
      count += inside;
      *p = inside ? *p + 1 : *p / 2;
    }
  }
  VISIT(count);
}

NOINLINE void square_root_bound(int n) {
  // CHECK-DAG: shapes.c:[[@LINE+1]]:{{.*}} tight loops
  for (int i = 0; i < n * n; i++)
    for (int j = 0; j * j <= i; j++)
      b[i % N][j] += i;
}

NOINLINE void around_a_loop(int n, int cx, int cy, int r) {
  // CHECK-DAG: shapes.c:[[@LINE+1]]:{{.*}} tight loops {{.*}}; at line [[@LINE+2]]: {{.*}} vector lanes
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      if ((x - cx) * (x - cx) + (y - cy) * (y - cy) <= r * r)
        for (int k = 0; k < n; k++)
          volume[0][y][x] += (float)b[k][x];
}

int main(void) {
  for (int round = 0; round < 300; round++) {
    int n = (int)(k_rand() % (N + 2)) - 1, r = (int)(k_rand() % 36) - 5;
    int cx = (int)(k_rand() % 60) - 12, cy = (int)(k_rand() % 60) - 12;
    disc(n, cx, cy, r);
    ring_and_rest(n, cx, cy, r);
    two_discs(n, cx, cy, r);
    ellipse(n, cx, cy / 3, r / 3);
    sphere(n, cx, cy, r);
    circle_and_quartic(n, cx, cy, r);
    count_and_pointer(n, cx, cy, r);
    square_root_bound(n);
    around_a_loop(n, cx, cy, r);
  }
  k_output(a, sizeof a, K_U8);
  k_output(b, sizeof b, K_U8);
  k_output(volume, sizeof volume, K_U8);
  k_output(&trail, sizeof trail, K_U8);
  return k_report();
}
