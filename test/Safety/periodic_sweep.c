// An in-place three-dimensional sweep whose neighbours wrap round at the faces
// when run-time flags say so.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

enum { N = 66 };
unsigned G[N][N][N];
NOINLINE void kernel(int n, int wx, int wy, int wz) {
  for (int x = 1; x <= n; x++)
    for (int y = 1; y <= n; y++)
      for (int z = 1; z <= n; z++) {
        unsigned v = 3 * G[x][y][z];
        if (wx && x == 1)
          v += G[n][y][z];
        else
          v += G[x - 1][y][z];
        if (wx && x == n)
          v += G[1][y][z];
        else
          v += G[x + 1][y][z];
        if (wy && y == 1)
          v += G[x][n][z];
        else
          v += G[x][y - 1][z];
        if (wy && y == n)
          v += G[x][1][z];
        else
          v += G[x][y + 1][z];
        if (wz && z == 1)
          v += G[x][y][n];
        else
          v += G[x][y][z - 1];
        if (wz && z == n)
          v += G[x][y][1];
        else
          v += G[x][y][z + 1];
        G[x][y][z] = v;
      }
}
int main(void) {
  FILL(unsigned, G, 100);
  for (int r = 0; r < 64; r++)
    kernel(N - 2, r & 1, r & 2, r & 4);
  SHOW(G);
}
