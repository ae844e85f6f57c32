// Generated code uses the widest vectors, unless the user says otherwise.
// DEFINE: %{compile} = %clang-isochron -O3 --target=x86_64-linux-gnu -S %s -o -
// RUN: %{compile} -march=skylake-avx512 | grep zmm
// RUN: %{compile} -march=skylake-avx512 -mprefer-vector-width=256 > %t.s
// RUN: grep -q product.isochron %t.s && not grep zmm %t.s
// RUN: %{compile} -march=skylake-avx512 -mllvm -isochron-vector-bits=256 > %t.s
// RUN: grep -q product.isochron %t.s && not grep zmm %t.s

// The instruction set is the function's own.
// RUN: %{compile} -DTARGET='__attribute__((target("avx2")))' \
// RUN:   | FileCheck %s --check-prefix=OWN
// OWN: product.isochron.0:
// OWN: ymm

#ifdef TARGET
TARGET
#endif
void product(int n, float c[n][n], float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
