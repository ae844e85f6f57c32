// A histogram of a two-dimensional byte image with few distinct values, so that
// neighbouring pixels often hit the same bin.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

unsigned char Img[128][256];
unsigned Bin[256];
NOINLINE void kernel(void) {
  for (int y = 0; y < 128; y++)
    for (int x = 0; x < 256; x++)
      Bin[Img[y][x]] += x;
}
int main(void) {
  FILL(unsigned char, Img, 3);
  kernel();
  SHOW(Bin);
}
