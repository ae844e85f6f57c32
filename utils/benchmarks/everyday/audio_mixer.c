/* A fixed-point mixing desk over interleaved 16-bit frames. */
#include "../kernel.h"

NOINLINE void kernel(size_t frames, int inputs, int outputs,
                     const int16_t *gain, const int16_t *in, int16_t *out) {
  for (size_t f = 0; f < frames; f++, in += inputs, out += outputs)
    for (int o = 0; o < outputs; o++) {
      int32_t acc = 0;
      for (int i = 0; i < inputs; i++)
        acc += (gain[o * inputs + i] * in[i]) >> 8;
      acc >>= 8;
      out[o] = (int16_t)(acc > 32767 ? 32767 : acc < -32768 ? -32768 : acc);
    }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  int frames = k_size(400000, 45), inputs = k_size(24, 7),
      outputs = k_size(18, 5);
  int16_t *gain = (int16_t *)k_bytes((size_t)inputs * outputs * 2, 256);
  int16_t *in = (int16_t *)k_bytes((size_t)frames * inputs * 2, 256);
  int16_t *out = (int16_t *)k_bytes((size_t)frames * outputs * 2, 256);
  k_start();
  kernel(frames, inputs, outputs, gain, in, out);
  k_stop();
  k_output(out, (size_t)frames * outputs * 2, K_U8);
  return k_report();
}
