/* A density estimate: each sample adds a parabolic bump on its own disc. */
#include "../kernel.h"

NOINLINE void kernel(int samples, int h, int w, const int *cx, const int *cy,
                     const int *radius, const float *mass, float *density) {
  for (int s = 0; s < samples; s++) {
    int r = radius[s];
    float scale = mass[s] / (float)(r * r);
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        int dx = x - cx[s], dy = y - cy[s];
        if (dx * dx + dy * dy <= r * r)
          density[y * w + x] += scale * (float)(r * r - dx * dx - dy * dy);
      }
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int samples = k_size(1500, 9), h = k_size(768, 45), w = k_size(1024, 150);
  int *cx = k_ints(samples, w), *cy = k_ints(samples, h);
  int *radius = k_ints(samples, h / 4);
  for (int s = 0; s < samples; s++)
    radius[s] += 2;
  float *mass = k_floats(samples, 0, 1);
  float *density = k_floats((size_t)h * w, 0, 0);
  k_start();
  kernel(samples, h, w, cx, cy, radius, mass, density);
  k_stop();
  k_output(density, (size_t)h * w, K_F32);
  return k_report();
}
