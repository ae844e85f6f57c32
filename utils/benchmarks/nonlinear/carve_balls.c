/* A porous solid: balls are carved out of a global grid of voxels. */
#include "../kernel.h"

enum { Side = 192 };
static unsigned char solid[Side][Side][Side];
static struct {
  unsigned x, y, z, radius;
} balls[400];

NOINLINE void kernel(unsigned count) {
  for (unsigned b = 0; b < count; b++)
    for (unsigned z = 0; z < Side; z++)
      for (unsigned y = 0; y < Side; y++)
        for (unsigned x = 0; x < Side; x++) {
          unsigned dx = x - balls[b].x, dy = y - balls[b].y,
                   dz = z - balls[b].z;
          if (dx * dx + dy * dy + dz * dz > balls[b].radius * balls[b].radius)
            continue;
          solid[z][y][x] = 0;
        }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  unsigned count = k_size(400, 3);
  memset(solid, 1, sizeof solid);
  for (unsigned b = 0; b < count; b++) {
    balls[b].x = k_rand() % Side;
    balls[b].y = k_rand() % Side;
    balls[b].z = k_rand() % Side;
    balls[b].radius = 4 + k_rand() % 24;
  }
  k_start();
  kernel(count);
  k_stop();
  k_output(solid, sizeof solid, K_U8);
  return k_report();
}
