/* The dose that conical beams leave in a volume. Each starts at a point of the
   top face, and widens by one cell in every `slope` layers. */
#include "../kernel.h"

NOINLINE void kernel(int beams, int n, int slope, const int *px, const int *py,
                     const float *uptake, float *dose) {
  for (int b = 0; b < beams; b++) {
    int x0 = px[b], y0 = py[b];
    for (int z = 1; z < n; z++)
      for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
          if (slope * slope * ((x - x0) * (x - x0) + (y - y0) * (y - y0)) <=
              z * z)
            dose[(z * n + y) * n + x] +=
                uptake[(z * n + y) * n + x] / (float)(z * z);
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int beams = k_size(40, 3), n = k_size(256, 21), slope = k_size(4, 2);
  size_t count = (size_t)n * n * n;
  int *px = k_ints(beams, n), *py = k_ints(beams, n);
  float *uptake = k_floats(count, 0, 1), *dose = k_floats(count, 0, 0);
  k_start();
  kernel(beams, n, slope, px, py, uptake, dose);
  k_stop();
  k_output(dose, count, K_F32);
  return k_report();
}
