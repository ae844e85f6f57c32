/* Adds pulses that start every p samples and touch every second sample. Which
   pulses meet depends on whether p is even, so both cases run. */
#include "../kernel.h"

NOINLINE void kernel(int pulses, int length, int p, const double *height,
                     const double *shape, double *a) {
  for (int i = 0; i < pulses; i++)
    for (int j = 0; j < length; j++)
      a[p * i + 2 * j] += height[i] * shape[j];
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int pulses = k_size(20000, 47), length = k_size(4000, 150);
  int p = k_size(96, 34);
  size_t count = (size_t)(p + 1) * pulses + 2 * (size_t)length;
  double *height = k_doubles(pulses, -1, 1), *shape = k_doubles(length, -1, 1);
  double *a = k_alloc(count, sizeof *a);
  k_start();
  kernel(pulses, length, p, height, shape, a);
  kernel(pulses, length, p + 1, height, shape, a);
  k_stop();
  k_output(a, count, K_F64);
  return k_report();
}
