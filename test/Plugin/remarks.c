// Each nest gets exactly one remark.
// RUN: %clang-isochron -O3 -c %s -o %t.o -Rpass=isochron -Rpass-missed=isochron \
// RUN:   -Xclang -verify -mllvm -inline-threshold=100000
// RUN: llvm-nm %t.o | not grep -E ' (taken|refused)$'

void observe(void);

#define PRODUCT                                                                \
  for (int i = 0; i < n; i++)                                                  \
    for (int j = 0; j < n; j++)                                                \
      for (int k = 0; k < n; k++)                                              \
  c[i][j] += a[i][k] * a[k][j]

static inline void taken(int n, double c[n][n], double a[n][n]) {
  // expected-remark@+1 {{transformed the loop nest:}}
  PRODUCT;
}

static inline void refused(int n) {
  // expected-remark@+1 {{left the loop nest unchanged:}}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        observe();
}

void inlined_twice(int n, double c[n][n], double a[n][n]) {
  taken(n, c, a);
  refused(n);
  taken(n, a, c);
  refused(n + 1);
}

void inside_a_refused_loop(int n, double c[n][n], double a[n][n]) {
  // expected-remark@+1 {{left the outer loop unchanged:}}
  for (int t = 0; t < n; t++) {
    observe();
    // expected-remark@+1 {{transformed the loop nest:}}
    PRODUCT;
  }
}

void single_loop(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

void tiny(double a[4][4]) {
  // expected-remark@+1 {{too few iterations}}
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      a[j][i] *= 2;
}

void with_pragma(int n, double c[n][n], double a[n][n]) {
  // expected-remark@+1 {{optimisation is turned off for a loop}}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
#pragma clang loop vectorize(disable)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[k][j];
}

__attribute__((optnone)) void unoptimised(int n, double c[n][n],
                                          double a[n][n]) {
  // expected-remark@+1 {{the function is marked optnone}}
  PRODUCT;
}

__attribute__((minsize)) void small(int n, double c[n][n], double a[n][n]) {
  // expected-remark@+1 {{the function is optimised for size}}
  PRODUCT;
}

void strict(int n, double c[n][n], double a[n][n]) {
#pragma STDC FENV_ACCESS ON
  // expected-remark@+1 {{may use the floating-point environment}}
  PRODUCT;
}
