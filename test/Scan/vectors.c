// The domains of Größlinger's thesis. The lattice counts have boxes so large
// that the program ends only if their empty parts are skipped.
// RUN: %isochron-cc -O3 -mllvm -isochron-force -Rpass=isochron %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: %t | FileCheck %s
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

NOINLINE void parabola(int columns, int rows) {
  // REMARK-DAG: vectors.c:[[@LINE+1]]:{{.*}} tight loops scan its polynomial domain
  for (int x = 1; x <= columns; x++) {
    for (int y = 1; y <= rows; y++)
      if ((y - 4) * (y - 4) + 12 - 3 * x >= 0)
        printf("%d", y);
    printf(" ");
  }
  printf("\n");
}

static volatile long points;

NOINLINE long quadratic_bound(long n) {
  points = 0;
  // REMARK-DAG: vectors.c:[[@LINE+1]]:{{.*}} tight loops
  for (long t = 1; t <= n; t++)
    for (long p = 1; p <= n - (n - t) * (n - t); p++)
      points = points + 1;
  return points;
}

NOINLINE long lattice_points(long reach, long r) {
  long count = 0;
  // REMARK-DAG: vectors.c:[[@LINE+1]]:{{.*}} tight loops
  for (long y = -reach; y <= reach; y++)
    for (long x = -reach; x <= reach; x++)
      if (x * x + y * y <= r * r)
        count++;
  return count;
}

NOINLINE long hyperbolic_points(long rows, long columns, long limit) {
  long count = 0;
  // REMARK-DAG: vectors.c:[[@LINE+1]]:{{.*}} tight loops
  for (long y = 1; y <= rows; y++)
    for (long x = 1; x <= columns; x++)
      count += x * y <= limit;
  return count;
}

static int first[9][9], second[9][9];

NOINLINE void rectangles(int n, int a, int b, int c, int d) {
  // REMARK-DAG: vectors.c:[[@LINE+1]]:{{.*}} transformed the loop nest
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++) {
      if (a <= x && x <= c && a <= y && y <= c)
        first[x][y]++;
      if (b <= x && x <= d && b <= y && y <= d)
        second[x][y] += 1 + 10 * first[x][y];
    }
}

int main(void) {
  rectangles(9, 1, 3, 5, 7);
  int runs = 0, covered = 0, in_order = 0;
  for (int at = 0; at < 81; at++) {
    int one = first[at / 9][at % 9], two = second[at / 9][at % 9];
    runs += one + two % 10;
    covered += one || two;
    in_order += two / 10;
  }
  // CHECK: 50 41 9
  printf("%d %d %d\n", runs, covered, in_order);
  // CHECK-NEXT: 123456789 123456789 123456789 123456789 126789 1789 1789
  parabola(7, 9);
  // CHECK-NEXT: 7 22 26
  printf("%ld %ld %ld\n", quadratic_bound(4), quadratic_bound(9),
         quadratic_bound(10));
  // CHECK-NEXT: 3141549
  printf("%ld\n", lattice_points(200000000, 1000));
  // CHECK-NEXT: 13970034
  printf("%ld\n", hyperbolic_points(2000000, 100000000000, 1000000));
}
