// The strided part of an array has looser bounds than the whole, which the
// copies to a GPU must not follow.
// RUN: env ISOCHRON_DEVICE=emulator %same-output %s -isochron-force \
// RUN:   -isochron-target=gpu -isochron-scheduler=tvpi

#include "../Inputs/data.h"

enum { Rows = 70, Columns = 580 };
float Line[256], Grid[Rows][Columns];

static float larger(float a, float b) { return a > b ? a : b; }

NOINLINE float update(int n, int m, int p, float line[],
                      float grid[restrict][Columns]) {
  float s = 1;
  for (int i = 0; i < p; i++) {
    for (int j = 0; j < p; j++)
      line[j] = 0.7f * (grid[i][p - j] * grid[i][j + p]);
    for (int j = 0; j < p; j++)
      grid[i][p] = line[j];
  }
  for (int i = 0; i < p; i += 2) {
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k += 2)
        grid[j][i + p] -= 0.004f * s;
    for (int j = 0; j < m; j++) {
      line[i] = 0.7f * grid[i][j + p];
      s = larger(s, grid[i][p] + s / (2 + s * s));
      grid[i][j + p] = 0.7f * larger(s, grid[i][j + p]);
    }
  }
  return s;
}

int main(void) {
  FILL(float, Grid, 3);
  for (int p = 1; p < 40; p += 7)
    printf("%a\n", update(67 - p, 9, p, Line, Grid));
  SHOW(Grid);
}
