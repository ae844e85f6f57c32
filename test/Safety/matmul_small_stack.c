// Matrix product over variable-length arrays, called from a thread with a 256
// KiB stack.
// RUN: %same-output %s -pthread --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s -pthread --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"
#include <pthread.h>

enum { N = 200 };
double L[N][N], R[N][N], O[N][N];
NOINLINE void kernel(long n, double o[restrict n][n], double l[restrict n][n],
                     double r[restrict n][n]) {
  for (long y = 0; y < n; y++)
    for (long x = 0; x < n; x++)
      for (long t = 0; t < n; t++)
        o[y][x] += l[y][t] * r[t][x];
}
static void *work(void *arg) {
  kernel(N, O, L, R);
  return arg;
}
int main(void) {
  FILL(double, L, 9);
  FILL(double, R, 9);
  pthread_attr_t at;
  pthread_t th;
  pthread_attr_init(&at);
  pthread_attr_setstacksize(&at, 256 << 10);
  pthread_attr_setguardsize(&at, 64 << 20);
  if (pthread_create(&th, &at, work, 0))
    return 1;
  pthread_join(th, 0);
  SHOW(O);
}
