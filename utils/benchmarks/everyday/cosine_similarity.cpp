/* Cosine similarities between vectors of vectors. */
#include "../kernel.h"
#include <cmath>
#include <vector>

using Rows = std::vector<std::vector<float>>;

NOINLINE void kernel(const Rows &items, size_t dim, Rows &out) {
  for (size_t a = 0; a < items.size(); a++)
    for (size_t b = 0; b < items.size(); b++) {
      float dot = 0, left = 0, right = 0;
      for (size_t d = 0; d < dim; d++) {
        dot += items[a][d] * items[b][d];
        left += items[a][d] * items[a][d];
        right += items[b][d] * items[b][d];
      }
      out[a][b] = dot / std::sqrt(left * right);
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  size_t count = k_size(900, 29), dim = k_size(300, 13);
  Rows items, out(count, std::vector<float>(count));
  for (size_t i = 0; i < count; i++) {
    float *row = k_floats(dim, -1, 1);
    items.emplace_back(row, row + dim);
  }
  k_start();
  kernel(items, dim, out);
  k_stop();
  k_output(out.front().data(), count, K_F32);
  k_output(out.back().data(), count, K_F32);
  return k_report();
}
