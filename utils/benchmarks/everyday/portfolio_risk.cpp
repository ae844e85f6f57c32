/* The variances of many portfolios, through a matrix view and inner_product. */
#include "../kernel.h"
#include <numeric>
#include <vector>

struct View {
  const double *data;
  long stride;
  const double *operator[](long row) const { return data + row * stride; }
};

NOINLINE void kernel(View weights, View covariance, long assets,
                     std::vector<double> &risk) {
  long portfolio = 0;
  for (double &variance : risk) {
    const double *w = weights[portfolio++];
    variance = 0;
    for (long i = 0; i < assets; i++)
      variance += w[i] * std::inner_product(w, w + assets, covariance[i], 0.0);
  }
}

int main(int argc, char **argv) {
  k_init(argc, argv);
  long assets = k_size(400, 23), portfolios = k_size(2000, 27);
  View weights{k_doubles(portfolios * assets, 0, 1), assets};
  View covariance{k_doubles(assets * assets, 0, 1), assets};
  std::vector<double> risk(portfolios);
  k_start();
  kernel(weights, covariance, assets, risk);
  k_stop();
  k_output(risk.data(), risk.size(), K_F64);
  return k_report();
}
