/* A test image for tomography: ellipses painted over each other, each with a
   rim of another shade. */
#include "../kernel.h"

typedef struct {
  long x, y, a, b;
  uint8_t shade;
} Ellipse;

NOINLINE void kernel(int count, const Ellipse *shapes, long n, uint8_t *image) {
  for (int e = 0; e < count; e++) {
    Ellipse s = shapes[e];
    long a2 = s.a * s.a, b2 = s.b * s.b;
    for (long y = 0; y < n; y++)
      for (long x = 0; x < n; x++) {
        long level = (x - s.x) * (x - s.x) * b2 + (y - s.y) * (y - s.y) * a2;
        if (10 * level <= 9 * a2 * b2)
          image[y * n + x] = s.shade;
        else if (level <= a2 * b2)
          image[y * n + x] = 255 - s.shade;
      }
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int count = k_size(300, 7), n = k_size(1536, 140);
  Ellipse *shapes = k_alloc(count, sizeof *shapes);
  for (int e = 0; e < count; e++)
    shapes[e] = (Ellipse){k_rand() % n, k_rand() % n, 1 + k_rand() % (n / 3),
                          1 + k_rand() % (n / 3), (uint8_t)k_rand()};
  uint8_t *image = k_bytes((size_t)n * n, 1);
  k_start();
  kernel(count, shapes, n, image);
  k_stop();
  k_output(image, (size_t)n * n, K_U8);
  return k_report();
}
