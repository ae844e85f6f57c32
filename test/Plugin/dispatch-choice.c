// Which builds get versions for wider vectors, and what those hold.
// DEFINE: %{compile} = %clang-isochron -O3 --target=x86_64-linux-gnu -S %s \
// DEFINE:   -Rpass=isochron -o %t.s
// RUN: %{compile} -ffp-contract=fast 2>&1 | FileCheck %s --check-prefix=ALL
// RUN: not grep vfmadd %t.s
// ALL: transformed the loop nest: {{.*}}; versions: x86-64-v3, x86-64-v4
// RUN: %{compile} -mllvm -isochron-dispatch 2>&1 \
// RUN:   | grep 'versions: baseline, x86-64-v3, x86-64-v4'
// RUN: %clang-isochron -O2 --target=x86_64-linux-gnu -S %s -o %t.O2.s \
// RUN:   -Rpass=isochron 2>&1 | grep 'versions: x86-64-v3 \['

// Each function uses the registers of its own level, and clears them.
// RUN: awk '/^[a-z].*:/ { f = $1 } /[yz]mm|vzeroupper/ { print f, $0 }' %t.s \
// RUN:   | FileCheck %s --check-prefix=CODE
// RUN: awk '/^[a-z].*:/ { f = $1 } \
// RUN:   /zmm/ && f !~ /v4/ || /ymm/ && f !~ /v[34]/ { exit 1 }' %t.s
// CODE-DAG: .v3{{.*}} vmulps {{.*}}ymm
// CODE-DAG: .v3{{.*}} vzeroupper
// CODE-DAG: .v4{{.*}} vmulps {{.*}}zmm
// CODE-DAG: .v4{{.*}} vzeroupper

// A host that fuses has versions that do.
// RUN: %{compile} -mfma 2>&1 | grep x86-64-v4
// RUN: grep -q 'vfmadd.*zmm' %t.s

// DEFINE: %{alone} = 2>&1 | FileCheck %s --implicit-check-not=versions:
// RUN: %{compile} -mllvm -isochron-dispatch=false %{alone}
// RUN: %{compile} -mllvm -isochron-force %{alone}
// RUN: %{compile} -march=haswell %{alone}
// RUN: %{compile} -mno-avx %{alone}
// RUN: %{compile} -mprefer-vector-width=128 %{alone}
// RUN: %{compile} -ffast-math %{alone}
// CHECK: transformed the loop nest

void product(int n, float c[n][n], float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
