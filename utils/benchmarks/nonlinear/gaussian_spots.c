/* Gaussian spots cut off at three deviations, in real coordinates. */
#include "../kernel.h"
#include <math.h>

NOINLINE void add_spot(size_t rows, size_t columns, float image[rows][columns],
                       float x0, float y0, float sigma) {
  const float pitch = 0.01f, reach = 3 * sigma;
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < columns; j++) {
      float dx = pitch * (float)j - x0, dy = pitch * (float)i - y0;
      float d2 = dx * dx + dy * dy;
      if (d2 < reach * reach)
        image[i][j] += expf(-d2 / (2 * sigma * sigma));
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  size_t spots = k_size(300, 6), n = k_size(1200, 110);
  float *image = k_floats(n * n, 0, 0), *at = k_floats(2 * spots, 0, n / 100.0);
  float *sigma = k_floats(spots, 0.02, 0.3);
  k_start();
  for (size_t s = 0; s < spots; s++)
    add_spot(n, n, (void *)image, at[2 * s], at[2 * s + 1], sigma[s]);
  k_stop();
  k_output(image, n * n, K_F32);
  return k_report();
}
