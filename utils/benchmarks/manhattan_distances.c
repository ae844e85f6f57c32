/* The L1 distance between each query and each point. Both operands are read
 * along their rows. */
#include "kernel.h"
#include <math.h>

NOINLINE void kernel(int queries, int points, int dims,
                     float query[queries][dims], float point[points][dims],
                     float distance[queries][points]) {
  for (int q = 0; q < queries; q++)
    for (int p = 0; p < points; p++) {
      distance[q][p] = 0;
      for (int d = 0; d < dims; d++)
        distance[q][p] += fabsf(query[q][d] - point[p][d]);
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int queries = k_size(1000, 23), points = k_size(3000, 71),
      dims = k_size(200, 19);
  void *query = k_floats((size_t)queries * dims, -1, 1);
  void *point = k_floats((size_t)points * dims, -1, 1);
  void *distance = k_alloc((size_t)queries * points, sizeof(float));
  k_start();
  kernel(queries, points, dims, query, point, distance);
  k_stop();
  k_output(distance, (size_t)queries * points, K_F32);
  return k_report();
}
