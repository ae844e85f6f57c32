/* Grey-scale erosion by a square, with a border test in the window. */
#include "../kernel.h"

NOINLINE void kernel(int width, int height, int r, const uint8_t *src,
                     uint8_t *dst) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      uint8_t least = 255;
      for (int dy = -r; dy <= r; dy++)
        for (int dx = -r; dx <= r; dx++) {
          if (y + dy < 0 || y + dy >= height || x + dx < 0 || x + dx >= width)
            continue;
          uint8_t v = src[(y + dy) * width + x + dx];
          if (v < least)
            least = v;
        }
      dst[y * width + x] = least;
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int width = k_size(1920, 83), height = k_size(1080, 21), r = k_size(5, 2);
  size_t pixels = (size_t)width * height;
  uint8_t *src = k_bytes(pixels, 256), *dst = k_bytes(pixels, 256);
  k_start();
  kernel(width, height, r, src, dst);
  k_stop();
  k_output(dst, pixels, K_U8);
  return k_report();
}
