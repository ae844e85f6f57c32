// A five-point stencil in time that alternates between two planes by the parity
// of the step.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

enum { N = 400 };
unsigned G[2][N][N];
NOINLINE void kernel(int steps, int n) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        G[(t + 1) % 2][i][j] = G[t % 2][i][j] + G[t % 2][i - 1][j] +
                               G[t % 2][i + 1][j] + G[t % 2][i][j - 1] +
                               G[t % 2][i][j + 1];
}
int main(void) {
  FILL(unsigned, G, 100);
  kernel(600, N);
  SHOW(G);
}
