// Time is tiled, and the copies are outside it.
// RUN: %gpu-cc %force -Rpass=isochron %kernel-h %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: %emulate %t 2>&1 | FileCheck %s --implicit-check-not='isochron: copy'
// CHECK-COUNT-2: isochron: copy in
// CHECK:         isochron: launch
// CHECK-COUNT-2: isochron: copy out

// The 20 sweeps take fewer than 10 launches, and a tenth of their 369920 loads
// reach global memory. With a scheduler named, its time
// rows run on the host.
// RUN: %gpu-test agree %kernel-h %s | FileCheck %s --check-prefix=TILED
// TILED: stencil: {{[1-9]}} launches, {{[1-3][0-9][0-9][0-9][0-9]}} loads, 100% coalesced, 0 conflicts
// RUN: %gpu-test agree %kernel-h %s -isochron-scheduler=feautrier \
// RUN:   | FileCheck %s --check-prefix=HOST
// HOST: stencil: 20 launches, 369920 loads, 100% coalesced

#include "kernel.h"

NOINLINE void kernel(int Steps, int N, float A[N][N], float B[N][N]) {
  // REMARK: :[[#@LINE+1]]:{{.*}} wavefronts of tiles {{.*}} in shared memory
  for (int T = 0; T < Steps; ++T) {
    for (int I = 1; I < N - 1; ++I)
      for (int J = 1; J < N - 1; ++J)
        B[I][J] = A[I - 1][J] + A[I + 1][J] - A[I][J - 1] - A[I][J + 1];
    for (int I = 1; I < N - 1; ++I)
      for (int J = 1; J < N - 1; ++J)
        A[I][J] = B[I - 1][J] - B[I + 1][J] + B[I][J - 1] - B[I][J + 1];
  }
}

int main(void) {
  int N = k_size(70, 0);
  void *A = k_floats(N * N, -1, 1), *B = k_floats(N * N, -1, 1);
  kernel(k_size(10, 0), N, A, B);
  k_output(A, N * N, K_F32);
  k_output(B, N * N, K_F32);
  return k_report();
}
