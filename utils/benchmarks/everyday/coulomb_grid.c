/* The electrostatic potential of atoms, held as structs, on a plane. */
#include "../kernel.h"
#include <math.h>

struct atom {
  float x, y, z, charge;
};

NOINLINE void kernel(unsigned side, float step, const struct atom *atoms,
                     unsigned count, float *grid) {
  for (unsigned j = 0; j < side; j++)
    for (unsigned i = 0; i < side; i++) {
      float energy = 0;
      for (const struct atom *a = atoms; a != atoms + count; a++) {
        float dx = step * (float)i - a->x, dy = step * (float)j - a->y;
        energy += a->charge / sqrtf(dx * dx + dy * dy + a->z * a->z);
      }
      grid[j * side + i] = energy;
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int side = k_size(300, 21), count = k_size(1500, 17);
  float *atoms = k_floats((size_t)count * 4, -1, 1);
  float *grid = k_floats((size_t)side * side, -1, 1);
  k_start();
  kernel(side, 0.01f, (struct atom *)atoms, count, grid);
  k_stop();
  k_output(grid, (size_t)side * side, K_F32);
  return k_report();
}
