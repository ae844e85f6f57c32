/* The power of a signal at many frequencies, by Goertzel filters held as
 * objects. */
#include "../kernel.h"
#include <vector>

struct Goertzel {
  double coefficient, last, before;
  void feed(double sample) {
    double next = sample + coefficient * last - before;
    before = last;
    last = next;
  }
};

NOINLINE void kernel(std::vector<Goertzel> &bank,
                     const std::vector<float> &signal) {
  for (Goertzel &filter : bank)
    for (float sample : signal)
      filter.feed(sample);
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  size_t filters = k_size(1000, 37), length = k_size(150000, 91);
  std::vector<Goertzel> bank;
  for (size_t i = 0; i < filters; i++)
    bank.push_back({k_uniform(-1.9, 1.9), 0, 0});
  float *samples = k_floats(length, -1, 1);
  std::vector<float> signal(samples, samples + length);
  k_start();
  kernel(bank, signal);
  k_stop();
  k_output(bank.data(), 3 * filters, K_F64);
  return k_report();
}
