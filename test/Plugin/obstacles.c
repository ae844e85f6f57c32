// DEFINE: %{compile} = %clang-isochron -O3 -c %s -o %t.o \
// DEFINE:   -Rpass-missed=isochron -mllvm -isochron-force
// RUN: %{compile} --target=i686-linux-gnu 2>&1 | grep 'not 64 bits wide'
// RUN: %{compile} --target=arm64-apple-macos 2>&1 | grep 'is not Linux'
// RUN: %{compile} -fsanitize=address 2>&1 | grep 'with a sanitizer'
// RUN: %{compile} -fsanitize=thread 2>&1 | grep 'with a sanitizer'
// RUN: %{compile} -frounding-math 2>&1 | grep 'floating-point environment'
// RUN: %{compile} -ffreestanding 2>&1 | grep 'C library may be missing'
// RUN: %{compile} -mgeneral-regs-only 2>&1 | grep 'no vector registers'

void transpose(int n, int a[n][n], int b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = b[j][i];
}
