// Counters are hidden from strength reduction where addresses need none.
// DEFINE: %{compile} = %clang-isochron -O2 -mllvm -isochron-force -S \
// DEFINE:   -emit-llvm %s -o -
// RUN: %{compile} --target=x86_64-linux-gnu | FileCheck %s --check-prefix=X86
// RUN: %{compile} --target=aarch64-linux-gnu | FileCheck %s --check-prefix=ARM

// X86: define internal {{.*}} @scale.isochron
// X86: [[CAST:%[^ ]+]] = bitcast i64 {{.*}} to i64
// X86-NEXT: freeze i64 [[CAST]]

// ARM: define internal {{.*}} @scale.isochron
// ARM-NOT: bitcast i64 {{.*}} to i64

void scale(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] *= 3;
}
