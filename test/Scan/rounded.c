// Conditions in floating point are cut exactly where the source's own
// operations turn, and errno is set as in the source.
// RUN: %same-output %s %kernel-h -isochron-force -march=native | FileCheck %s
#include "kernel.h"
#include <errno.h>
#include <math.h>

enum { N = 50 };
static float image[N][N];
static unsigned errors;

NOINLINE void ellipse(int n, float x0, float y0, float a, float limit) {
  // CHECK-DAG: rounded.c:[[@LINE+1]]:{{.*}} tight loops
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      if (a * (x - x0) * (x - x0) + (y - y0) * (y - y0) <= limit)
        image[y][x] += 1;
}

NOINLINE void ring(size_t n, float pitch, float x0, float hole, float r) {
  // CHECK-DAG: rounded.c:[[@LINE+1]]:{{.*}} tight loops
  for (size_t y = 0; y < n; y++)
    for (size_t x = 0; x < n; x++) {
      double dx = pitch * (float)x - x0, dy = pitch * (float)y;
      double distance = sqrt(dx * dx + (dy * dy - hole));
      if (distance < r && !(distance <= r / 2))
        image[y][x] += (float)distance;
    }
}

K_HELPER float pick(void) {
  const float odd[] = {0, -0.0F, INFINITY, -INFINITY, NAN, 3e19F, 1e-30F, 0.1F};
  if (k_rand() % 8 == 0)
    return odd[k_rand() % 8];
  return (float)((int)(k_rand() % 120) - 20) / (k_rand() % 2 ? 2.0F : 10.0F);
}

int main(void) {
  for (int round = 0; round < 3000; round++) {
    float a = pick(), b = pick(), c = pick(), d = pick();
    ellipse(round % N, a, b, c / 4, d * d);
    errno = 0;
    ring(round % N, a / 10, b, round % 4 ? 0 : c, d);
    errors = errors * 3 + (errno != 0);
  }
  k_output(image, sizeof image, K_U8);
  k_output(&errors, sizeof errors, K_U8);
  return k_report();
}
