/* A fully connected layer with a leaky rectifier, described by a struct. */
#include "../kernel.h"

struct layer {
  int inputs, outputs;
  float *weight, *bias;
};

NOINLINE void kernel(const struct layer *l, int batch, const float *in,
                     float *out) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < l->outputs; o++) {
      const float *w = l->weight + o * l->inputs;
      float v = l->bias[o];
      for (int i = 0; i < l->inputs; i++)
        v += w[i] * in[b * l->inputs + i];
      out[b * l->outputs + o] = v > 0 ? v : 0.1f * v;
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int batch = k_size(300, 11), n = k_size(1000, 37);
  struct layer l = {n, n, k_floats((size_t)n * n, -1, 1), k_floats(n, -1, 1)};
  float *in = k_floats((size_t)batch * n, -1, 1);
  float *out = k_floats((size_t)batch * n, -1, 1);
  k_start();
  kernel(&l, batch, in, out);
  k_stop();
  k_output(out, (size_t)batch * n, K_F32);
  return k_report();
}
