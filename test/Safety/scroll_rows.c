// A byte kernel that moves every row of an image up by one, so input and output
// overlap at a distance of a whole row.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

enum { W = 512, H = 48 };
NOINLINE void kernel(int h, unsigned char (*out)[W], unsigned char (*in)[W]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < W; x++)
      out[y][x] = in[y][x] + 1;
}
unsigned char P[H + 1][W];
int main(void) {
  FILL(unsigned char, P, 256);
  for (int r = 0; r < 20001; r++)
    kernel(H, P, P + 1);
  SHOW(P);
}
