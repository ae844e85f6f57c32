// Loops that are rotated, leave early or switch inside keep their behaviour.
// RUN: %same-output %s %kernel-h -g -isochron-force -fverify-intermediate-code \
// RUN:   | FileCheck %s
#include "kernel.h"
#include <assert.h>

enum { N = 33 };
static uint64_t trail;
K_HELPER void visit(long v) { trail = trail * 1000003 + (uint64_t)v; }

NOINLINE int tested_last(int n, int r) {
  int y = -n, last = 0;
  // CHECK-DAG: control.c:[[@LINE+1]]:{{.*}} tight loops
  do {
    int x = -n;
    do {
      if (x * x + y * y <= r * r)
        visit(last = x + y);
    } while (++x < n);
  } while ((y += 2) < n);
  return last + y;
}

NOINLINE int first_hit(int n, int r, const int *cells) {
  // CHECK-DAG: control.c:[[@LINE+1]]:{{.*}} tight loops
  for (int y = 0; y < n; y++)
    for (int x = 0; x != n; x++) {
      assert(x < N);
      if ((x - 20) * (x - 20) + (y - 9) * (y - 9) < r && cells[y * N + x] == 7)
        return y * N + x;
    }
  return -1;
}

NOINLINE void switching(int n, int r, const int *cells) {
  // CHECK-DAG: control.c:[[@LINE+1]]:{{.*}} tight loops
  for (int y = 0; y < n; y++)
    for (int x = y; x < n; x++) {
      int near = x * x + y * y < r * r;
      switch (cells[y * N + x] % 5) {
      case 0:
        if (near)
          visit(x);
        break;
      case 1:
        if (!near)
          visit(x);
        __attribute__((fallthrough));
      case 2:
        visit(y);
        break;
      default:
        continue;
      }
    }
}

int main(void) {
  int *cells = k_ints((size_t)N * N, 40);
  for (int n = 0; n <= N; n++)
    for (int r = -1; r < 50; r += 3) {
      visit(tested_last(n, r));
      visit(first_hit(n, r * 3, cells));
      switching(n, r, cells);
    }
  k_output(&trail, sizeof trail, K_U8);
  return k_report();
}
