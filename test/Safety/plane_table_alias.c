// Two planes are read from one table of pointers inside the nest; the caller
// puts the same plane in both slots.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

typedef unsigned Row[128];
NOINLINE void kernel(Row **plane) {
  for (int x = 0; x < 120; x++)
    for (int y = 0; y < 120; y++)
      plane[0][y][x] += 3 * plane[1][x][y];
}
NOINLINE void guarded(Row **plane, int n) {
  for (int x = 0; x < 120; x++)
    for (int y = 0; y < 120; y++)
      if (y < n)
        plane[0][y][x] += 3 * plane[1][x][y];
}
unsigned P[128][128];
int main(void) {
  FILL(unsigned, P, 100);
  Row *t[2] = {P, P};
  kernel(t);
  SHOW(P);
  guarded(t, 100);
  SHOW(P);
}
