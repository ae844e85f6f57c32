// The original runs when the nest is small, or its arrays overlap.
// RUN: %isochron-cc -O3 -g %s -mllvm -isochron-trace \
// RUN:   -mllvm -isochron-dispatch=false -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=isochron

enum { N = 200 };
double A[N][N], B[N][N];

__attribute__((noinline)) void square(int n, double c[n][n], double a[n][n]) {
  // CHECK: isochron: ran square:[[@LINE+3]]
  // CHECK: isochron: skipped square:[[@LINE+2]]
  // CHECK: isochron: skipped square:[[@LINE+1]]
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[k][j];
}

int main(void) {
  square(N, A, B);
  square(2, A, B);
  square(N, A, A);
}
