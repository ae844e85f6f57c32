// Tiles follow the caches or the user's sizes, and their buffers follow them.
// RUN: %clang -O3 %s -Wl,--wrap=malloc -o %t.plain && %t.plain > %t.expected
// DEFINE: %{compile} = %isochron-cc -O3 %s -Wl,--wrap=malloc -mllvm -isochron-force
// RUN: %{compile} -o %t -Rpass=isochron 2>&1 | grep 'packed'
// RUN: env ISOCHRON_CACHE_BYTES=8192,65536 %t 2> %t.small | diff %t.expected -
// RUN: env ISOCHRON_CACHE_BYTES=131072,8388608 %t 2> %t.large | diff %t.expected -
// RUN: cat %t.small %t.large | sort --check --numeric-sort --unique
// RUN: env ISOCHRON_TILE_SIZES=1,1,1 %t 2> %t.small | diff %t.expected -
// RUN: env ISOCHRON_TILE_SIZES=7,0,13 %t 2> %t.middle | diff %t.expected -
// RUN: env ISOCHRON_TILE_SIZES=999,999,999 %t 2> %t.large | diff %t.expected -
// RUN: cat %t.small %t.middle %t.large | sort --check --numeric-sort --unique

// RUN: env ISOCHRON_TILE_SIZES=64x64 ISOCHRON_CACHE_BYTES=32K %t 2> %t.log \
// RUN:   | diff %t.expected -
// RUN: FileCheck %s < %t.log
// CHECK: isochron: ignoring ISOCHRON_TILE_SIZES=64x64; it takes up to 8 numbers from 0 to 4096
// CHECK: isochron: ignoring ISOCHRON_CACHE_BYTES=32K; it takes up to 2 numbers

// Caches that are given to the compiler fix the sizes.
// RUN: %{compile} -o %t.fixed -mllvm -isochron-l2-bytes=524288
// RUN: %t.fixed 2> %t.small | diff %t.expected -
// RUN: env ISOCHRON_TILE_SIZES=1,1,1 %t.fixed 2>&1 > /dev/null | diff %t.small -

#include "../Inputs/data.h"

enum { N = 150 };
double A[N][N], B[N][N], C[N][N];

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes) {
  fprintf(stderr, "%zu\n", bytes);
  return __real_malloc(bytes);
}
// NOLINTEND(bugprone-reserved-identifier)

NOINLINE void product(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[j][k];
}

int main(void) {
  FILL(double, A, 1000);
  FILL(double, B, 1000);
  product(N, A, B, C);
  SHOW(C);
}
