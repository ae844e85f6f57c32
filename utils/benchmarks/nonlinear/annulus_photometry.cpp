// Aperture photometry: the counts inside a circle around each star, less the
// background, which is measured on a ring around that.
#include "../kernel.h"
#include <vector>

struct Star {
  int x, y, aperture;
};

class Frame {
public:
  Frame(int width, int height)
      : width_(width), height_(height), counts_(size_t(width) * height) {}
  uint16_t &at(int x, int y) { return counts_[size_t(y) * width_ + x]; }

  NOINLINE double flux(const Star &star) {
    long source = 0, sky = 0;
    int source_pixels = 0, sky_pixels = 0;
    for (int y = 0; y < height_; ++y)
      for (int x = 0; x < width_; ++x) {
        const int d2 = square(x - star.x) + square(y - star.y);
        if (d2 <= square(star.aperture)) {
          source += at(x, y);
          ++source_pixels;
        } else if (d2 >= square(2 * star.aperture) &&
                   d2 <= square(3 * star.aperture)) {
          sky += at(x, y);
          ++sky_pixels;
        }
      }
    return double(source) - double(sky) * source_pixels / sky_pixels;
  }

private:
  static int square(int v) { return v * v; }

  int width_, height_;
  std::vector<uint16_t> counts_;
};

int main(int argc, char **argv) {
  k_init(argc, argv);
  int stars = k_size(300, 5), width = k_size(1600, 90),
      height = k_size(1200, 70);
  Frame frame(width, height);
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x)
      frame.at(x, y) = uint16_t(k_rand());
  std::vector<double> fluxes(stars);
  k_start();
  for (double &flux : fluxes)
    flux = frame.flux({int(k_rand() % width), int(k_rand() % height),
                       int(2 + k_rand() % (height / 20))});
  k_stop();
  k_output(fluxes.data(), stars, K_F64);
  return k_report();
}
