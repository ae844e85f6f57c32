/* Sums of squared differences between a patch and each place in an image. */
#include "../kernel.h"

template <typename T> class Grid {
public:
  Grid(int rows, int cols, T *cells)
      : rows_(rows), cols_(cols), cells_(cells) {}
  int rows() const { return rows_; }
  int cols() const { return cols_; }
  T &at(int r, int c) const { return cells_[r * cols_ + c]; }

private:
  int rows_, cols_;
  T *cells_;
};

NOINLINE void kernel(const Grid<uint8_t> &image, const Grid<uint8_t> &patch,
                     Grid<float> &score) {
  for (int r = 0; r < score.rows(); ++r)
    for (int c = 0; c < score.cols(); ++c) {
      float total = 0;
      for (int u = 0; u < patch.rows(); ++u)
        for (int v = 0; v < patch.cols(); ++v) {
          auto gap =
              static_cast<float>(image.at(r + u, c + v) - patch.at(u, v));
          total += gap * gap;
        }
      score.at(r, c) = total;
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int side = k_size(700, 47), window = k_size(25, 5),
      places = side - window + 1;
  Grid<uint8_t> image(side, side, k_bytes((size_t)side * side, 256));
  Grid<uint8_t> patch(window, window, k_bytes((size_t)window * window, 256));
  Grid<float> score(places, places, k_floats((size_t)places * places, 0, 1));
  k_start();
  kernel(image, patch, score);
  k_stop();
  k_output(&score.at(0, 0), (size_t)places * places, K_F32);
  return k_report();
}
