/* The energy spectrum of a field: the sum of its squared Fourier coefficients
   over each spherical shell of wave numbers. */
#include "../kernel.h"

NOINLINE void kernel(int n, int shells, int width, const float *re,
                     const float *im, double *energy) {
  for (int s = 0; s < shells; s++) {
    int inner = s * width, outer = inner + width;
    double sum = 0;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) {
          int a = i - n / 2, b = j - n / 2, c = k - n / 2;
          int square = a * a + b * b + c * c;
          if (square < inner * inner || square >= outer * outer)
            continue;
          int at = (i * n + j) * n + k;
          sum += re[at] * re[at] + im[at] * im[at];
        }
    energy[s] = sum;
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int n = k_size(256, 24), width = k_size(4, 3), shells = n / 2 / width;
  size_t count = (size_t)n * n * n;
  float *re = k_floats(count, -1, 1), *im = k_floats(count, -1, 1);
  double *energy = k_alloc(shells, sizeof *energy);
  k_start();
  kernel(n, shells, width, re, im, energy);
  k_stop();
  k_output(energy, shells, K_F64);
  return k_report();
}
