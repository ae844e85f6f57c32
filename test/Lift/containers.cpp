// Sizes and pointers held by the standard containers and by small classes.
// RUN: %run-traced
// RUN: FileCheck %s --check-prefix=MODEL < %t.model
#include "Data.h"
#include <algorithm>
#include <vector>

using Vector = std::vector<double>;
using Rows = std::vector<Vector>;

struct Grid {
  int width;
  Vector cells;

  double &operator()(int y, int x) { return cells[y * width + x]; }
};

// MODEL-LABEL: nest in product
// MODEL: load a[i][k]
// MODEL: load b[k][j]
// MODEL: store c[i][j]
KERNEL void product(const Rows &a, const Rows &b, Rows &c) {
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < b[0].size(); j++)
      for (size_t k = 0; k < b.size(); k++)
        c[i][j] += a[i][k] * b[k][j];
}

KERNEL void nearest(const Vector &points, const Vector &centres, Vector &out) {
  size_t next = 0;
  for (double p : points) {
    double least = 9;
    for (double c : centres)
      least = std::min(least, (p - c) * (p - c));
    out[next++] = least;
  }
}

KERNEL void pointers(const double *begin, const double *end, double *out) {
  for (int i = 0; i < 20; i++)
    for (const double *p = begin; p < end; ++p)
      out[i] += *p * i;
}

// MODEL-LABEL: nest in swapped
// MODEL: array {{.*}} rank 3 f64
KERNEL void swapped(int steps, int n, Grid &now, Grid &next) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n; y++)
      for (int x = 1; x < n; x++)
        next(y, x) = (now(y - 1, x) + now(y, x - 1)) / 2;
    std::swap(now.width, next.width);
    std::swap(now.cells, next.cells);
  }
}

KERNEL void copied(int steps, int n, Vector &now, Vector &next) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n; y++)
      for (int x = 1; x < n; x++)
        next[y * n + x] = (now[(y - 1) * n + x] + now[y * n + x - 1]) / 2;
    std::copy(next.begin(), next.end(), now.begin());
  }
}

HELPER void showVector(const Vector &v) {
  show(v.data(), v.size() * sizeof(double));
}

HELPER Rows makeRows(const double *from) {
  Rows rows;
  rows.reserve(20);
  for (size_t i = 0; i < 20; i++)
    rows.emplace_back(from + i * 20, from + i * 20 + 20);
  return rows;
}

__attribute__((optnone)) int main() {
  fill();
  Rows a = makeRows(A), b = makeRows(B), c = makeRows(C);
  // CHECK: isochron: ran product
  product(a, b, c);
  showVector(c[7]);
  // CHECK: isochron: skipped product
  product(a, c, c);
  showVector(c[7]);

  // CHECK: isochron: ran nearest
  nearest(a[0], b[0], c[0]);
  showVector(c[0]);

  // CHECK: isochron: ran pointers
  TRY(pointers(A, A + 30, B));
  // CHECK: isochron: skipped pointers
  TRY(pointers(A, (const double *)((const char *)A + 243), B));

  Grid now{20, Vector(A, A + 440)}, next{20, Vector(B, B + 440)};
  // CHECK: isochron: ran swapped
  swapped(5, 20, now, next);
  showVector(now.cells);
  next.width = 21;
  // CHECK: isochron: skipped swapped
  swapped(5, 20, now, next);
  showVector(now.cells);

  // CHECK: isochron: ran copied
  copied(3, 20, now.cells, next.cells);
  showVector(now.cells);
  // The vectors do not hold a whole number of rows.
  // CHECK: isochron: skipped copied
  copied(3, 19, now.cells, next.cells);
  showVector(now.cells);
}
