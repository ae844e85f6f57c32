/* A vibrating string by the leapfrog scheme: velocity and displacement update
 * each other in place. Plain pointers. */
#include "kernel.h"

NOINLINE void kernel(long steps, long n, double stiffness, double *position,
                     double *velocity) {
  for (long t = 0; t < steps; t++) {
    for (long i = 1; i < n - 1; i++)
      velocity[i] +=
          stiffness * (position[i - 1] - 2 * position[i] + position[i + 1]);
    for (long i = 1; i < n - 1; i++)
      position[i] += velocity[i];
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(300, 37), n = k_size(4000000, 1031);
  double *position = k_doubles(n, -1, 1), *velocity = k_doubles(n, -1, 1);
  k_start();
  kernel(steps, n, 0.4, position, velocity);
  k_stop();
  k_output(position, n, K_F64);
  k_output(velocity, n, K_F64);
  return k_report();
}
