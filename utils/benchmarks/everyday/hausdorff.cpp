/* The distance from each point of a cloud to the nearest of another. */
#include "../kernel.h"
#include <algorithm>
#include <array>
#include <vector>

using Point = std::array<float, 3>;

static float squared_distance(const Point &a, const Point &b) {
  float sum = 0;
  for (size_t d = 0; d < a.size(); d++)
    sum += (a[d] - b[d]) * (a[d] - b[d]);
  return sum;
}

NOINLINE void kernel(const std::vector<Point> &from,
                     const std::vector<Point> &to,
                     std::vector<float> &nearest) {
  for (size_t i = 0; i < from.size(); i++) {
    float best = 1e30f;
    for (const Point &p : to)
      best = std::min(best, squared_distance(from[i], p));
    nearest[i] = best;
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  size_t count = k_size(18000, 53);
  auto *points = reinterpret_cast<Point *>(k_floats(6 * count, -1, 1));
  std::vector<Point> from(points, points + count),
      to(points + count, points + 2 * count);
  std::vector<float> nearest(count);
  k_start();
  kernel(from, to, nearest);
  k_stop();
  k_output(nearest.data(), count, K_F32);
  return k_report();
}
