// An exception leaves the arrays as the original loops would, whether it comes
// from a bounds check in the nest or from a call between two runs of it.
// RUN: %same-output %s -isochron-force -isochron-target=cpu,multicore \
// RUN:   | FileCheck %s

#include "../Inputs/data.h"
#include <array>
#include <stdexcept>

enum { N = 90 };
static std::array<std::array<double, N>, N> A, B;

NOINLINE void checked(int rows, int columns) {
  // CHECK: :[[@LINE+1]]:{{.*}} transformed
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++)
      A.at(i).at(j) += B.at(j).at(i);
}

NOINLINE void stopAt(int step) {
  if (step == 3)
    throw step;
}

struct Reporter {
  ~Reporter() { show("unwound", &A, sizeof A); }
};

NOINLINE void stepped(int n) {
  Reporter OnExit;
  for (int t = 0; t < n; t++) {
    // CHECK: :[[@LINE+1]]:{{.*}} transformed
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        A[i][j] += B[i][j] * t;
    stopAt(t);
  }
}

int main() {
  for (auto &Row : B)
    for (double &Cell : Row)
      Cell = next(100);
  for (int Extra = 0; Extra < 4; Extra++) {
    try {
      checked(N + Extra / 2, N + Extra % 2);
    } catch (const std::out_of_range &) {
      puts("out of range");
    }
    show("A", &A, sizeof A);
  }
  try {
    stepped(N);
  } catch (int Step) {
    printf("stopped at %d\n", Step);
  }
}
