// One function fills and combines twelve three-dimensional arrays passed as
// pointers that may alias.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

typedef int Cube[6][17];
#define EACH(X) X(a) X(b) X(c) X(d) X(e) X(f) X(g) X(h) X(p) X(r) X(s) X(t)
#define PARAM(v) Cube *v,
#define NEST(v)                                                                \
  for (int i = 0; i < n; i++)                                                  \
    for (int j = 0; j < 6; j++)                                                \
      for (int k = 0; k < m; k++)                                              \
        v[i][j][k] += i * 3 + j + k + a[i][j][k];
NOINLINE void kernel(EACH(PARAM) int n, int m){EACH(NEST)} Cube pool[12][9];
int main(void) {
  FILL(int, pool, 50);
  kernel(pool[0], pool[1], pool[2], pool[3], pool[4], pool[5], pool[6], pool[7],
         pool[8], pool[9], pool[10], pool[11], 9, 17);
  SHOW(pool);
}
