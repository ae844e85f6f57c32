// Each version runs where it should, and gives the bits of plain clang.
// REQUIRES: x86_64, avx2
// DEFINE: %{flags} =
// DEFINE: %{build} = %clang -O3 %{flags} %s -o %t.plain -lm && \
// DEFINE:   %t.plain > %t.expected && \
// DEFINE:   %isochron-cc -O3 %{flags} %s -o %t -lm -mllvm -isochron-force \
// DEFINE:     -mllvm -isochron-dispatch -mllvm -isochron-trace
// DEFINE: %{same} = %t 2> %t.trace | diff %t.expected - && FileCheck %s < %t.trace
// DEFINE: %{each} = \
// DEFINE:   env ISOCHRON_MAX_LEVEL=baseline %{same} --check-prefix=BASE && \
// DEFINE:   env ISOCHRON_MAX_LEVEL=x86-64-v3 %{same} -DLEVEL=v3
// RUN: %{build} && %{each}
// RUN: %if avx512f %{ %{same} -DLEVEL=v4 %}

// RUN: env ISOCHRON_MAX_LEVEL=sse %{same} --check-prefix=WRONG
// WRONG: ignoring ISOCHRON_MAX_LEVEL; the choices are baseline, x86-64-v3,
// WRONG-NOT: ignoring

// Processors without AVX-512, without AVX2, and whose system saves no ymm.
// RUN: %if qemu-x86_64 %{ \
// RUN:   qemu-x86_64 -cpu Haswell %{same} -DLEVEL=v3 && \
// RUN:   qemu-x86_64 -cpu SandyBridge %{same} --check-prefix=BASE && \
// RUN:   qemu-x86_64 -cpu Haswell,-xsave %{same} --check-prefix=BASE %}

// REDEFINE: %{flags} = -ffp-contract=fast -fno-math-errno -flto -fuse-ld=lld
// RUN: %{build} -mllvm -isochron-target=multicore && %{each}
// RUN: %if avx512f %{ %{same} -DLEVEL=v4 %}

// BASE-NOT: chose
// BASE: ran product
// BASE-NOT: chose
// BASE: ran mixture
// CHECK: chose x86-64-[[LEVEL]] product
// CHECK-NEXT: ran product
// CHECK-NEXT: chose x86-64-[[LEVEL]] mixture
// CHECK-NEXT: ran mixture

#include <math.h>
#include <stdio.h>

enum { N = 53 };
double A[N][N], B[N][N], C[N][N], D[5][N][N], E[N][N];

__attribute__((noinline)) void product(int n, double c[n][n], double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[k][j];
}

__attribute__((noinline)) void mixture(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      D[0][i][j] = fmin(B[i][j], E[i][j]);
      D[1][i][j] = fmax(B[i][j], E[i][j]);
      D[2][i][j] = floor(B[i][j]);
      D[3][i][j] = round(B[i][j]);
      D[4][i][j] = fma(A[i][j], A[i][j], C[i][j]);
    }
}

__attribute__((optnone)) int main(void) {
  const double Edges[] = {0.0, -0.0, NAN, INFINITY, 2.5, -0.5, 0.5 - 0x1p-54};
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      A[i][j] = 1.0 / (i + 3 * j + 1) - 0.02;
      B[i][j] = Edges[i % 7];
      E[i][j] = Edges[j % 7];
    }
  product(N, C, A);
  mixture(N);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      printf("%a %a %a %a %a %a\n", C[i][j], D[0][i][j], D[1][i][j], D[2][i][j],
             D[3][i][j], D[4][i][j]);
}
