/* The forward algorithm of a hidden Markov model, on tables of rows. */
#include "../kernel.h"

NOINLINE void kernel(int steps, int states, double **move, double **emit,
                     double **alpha) {
  for (int t = 1; t < steps; t++)
    for (int j = 0; j < states; j++) {
      double sum = 0;
      for (int i = 0; i < states; i++)
        sum += alpha[t - 1][i] * move[i][j];
      alpha[t][j] = sum * emit[t][j];
    }
}

static double **table(int rows, int cols, double high) {
  double **t = k_alloc(rows, sizeof *t);
  double *cells = k_doubles((size_t)rows * cols, 0, high);
  for (int r = 0; r < rows; r++)
    t[r] = cells + (size_t)r * cols;
  return t;
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int steps = k_size(4000, 9), states = k_size(250, 37);
  double **move = table(states, states, 2.0 / states);
  double **emit = table(steps, states, 2), **alpha = table(steps, states, 1);
  k_start();
  kernel(steps, states, move, emit, alpha);
  k_stop();
  k_output(alpha[steps - 1], states, K_F64);
  return k_report();
}
