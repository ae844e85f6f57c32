// Loop bounds and data pointers are read from a structure inside the nest;
// fields have mixed widths, one is a bit-field.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

struct Plane {
  unsigned short w;
  unsigned char h;
  unsigned on : 1;
  long skip;
  unsigned char (*px)[128];
};
NOINLINE void kernel(struct Plane *d, const struct Plane *s) {
  for (int y = 0; y < s->h; y++)
    for (int x = 0; x < s->w; x++)
      if (s->on)
        d->px[y][x] += s->px[x][y + s->skip];
}
unsigned char P[128][128], Q[128][128];
int main(void) {
  FILL(unsigned char, P, 256);
  FILL(unsigned char, Q, 256);
  struct Plane d = {100, 100, 1, 0, P}, s = {100, 90, 1, 3, Q};
  kernel(&d, &s);
  SHOW(P);
  kernel(&d, &d);
  SHOW(P);
}
