// RUN: %clang-isochron -O3 -S -emit-llvm %s -o %t.ll -Rpass=isochron \
// RUN:   -Rpass-missed=isochron -Xclang -verify
// RUN: grep __kmpc_fork_call %t.ll
// RUN: not %clang-isochron -O3 -c %s -o %t.o -DMISTAKE 2>&1 | FileCheck %s
// CHECK: error: isochron: in the annotation of threaded: unknown target 'many'

__attribute__((annotate("isochron:off"))) static void row(int n, double *c,
                                                          double a, double *b) {
  for (int j = 0; j < n; j++)
    c[j] += a * b[j];
}

void inlines_row(int n, double c[n][n], double a[n][n]) {
  // expected-remark@+1 {{optimisation is turned off for a loop}}
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      row(n, c[i], a[i][k], a[k]);
}

__attribute__((annotate("isochron:off"))) void off(int n, double a[n][n]) {
  // expected-remark@+1 {{Isochron is turned off for the function}}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j][i] *= 2;
}

#ifdef MISTAKE
__attribute__((annotate("isochron:target=many")))
#endif
__attribute__((annotate("isochron: target=multicore; force"),
               annotate("other"))) void threaded(int n, double a[n][n]) {
  // expected-remark@+1 {{transformed the loop nest}}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j][i] *= 2;
}
