/* Squared distances between all pairs of points, written one after another
   into a condensed matrix. */
#include "../kernel.h"

NOINLINE void kernel(int n, int dims, const float *points, float *out) {
  int next = 0;
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      float sum = 0;
      for (int d = 0; d < dims; d++) {
        float gap = points[i * dims + d] - points[j * dims + d];
        sum += gap * gap;
      }
      out[next++] = sum;
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(2500, 71), dims = k_size(128, 19);
  size_t count = (size_t)n * (n - 1) / 2;
  float *points = k_floats((size_t)n * dims, -1, 1);
  float *out = k_alloc(count, sizeof *out);
  k_start();
  kernel(n, dims, points, out);
  k_stop();
  k_output(out, count, K_F32);
  return k_report();
}
