// RUN: %gpu-cc %force -Rpass=isochron %kernel-h %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: %clang %kernel-h %s -o %t.plain && %t.plain > %t.expected
// RUN: %emulate %t 2> %t.log | diff %t.expected -
// RUN: FileCheck %s --input-file=%t.log --implicit-check-not=isochron:

// C is only written and the others only read. The 128^3 multiply-adds load
// 3 * 128^2 elements: one in 42.
// CHECK-DAG: isochron: copy in A, 65536 bytes
// CHECK-DAG: isochron: copy in B, 65536 bytes
// CHECK:      isochron: launch kernel0
// CHECK-NEXT: isochron: counted loads=0 stores=16384
// CHECK-NEXT: isochron: launch kernel1{{.*}}, 1 blocks of 256 threads
// CHECK-NEXT: isochron: counted loads=49152 stores=16384
// CHECK-SAME:   requests=[[ALL:[0-9]+]] coalesced=[[ALL]] {{.*}} conflicts=0
// CHECK-NEXT: isochron: copy out C, 65536 bytes

// Shared memory is read and written 16 bytes at a time.
// RUN: grep -a -c ld.shared.v4 %t && not grep -a -E "(ld|st).shared.[bf]32" %t

// A multiply-add is fused in the PTX exactly if it is on the host.
// RUN: %if x86_64 %{ grep -a -c mul.rn.f32 %t && not grep -a fma.rn %t %}
// RUN: %if avx2 %{ %gpu-cc %force -mfma %kernel-h %s -o %t.fused && \
// RUN:   grep -a -c fma.rn.f32 %t.fused && not grep -a mul.rn %t.fused %}

// By default it is too small, and runs on the CPU.
// RUN: %gpu-cc %kernel-h %s -o %t.default
// RUN: %emulate %t.default small 2>&1 | FileCheck %s --check-prefix=SMALL
// SMALL: isochron: cpu: too small to repay the copies and launches

#include "kernel.h"

float A[2048][2048], B[2048][2048], C[2048][2048];

NOINLINE void kernel(int N) {
  // REMARK: :[[#@LINE+1]]:{{.*}} on the GPU, {{.*}} operands in shared memory
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J) {
      C[I][J] = 0;
      for (int K = 0; K < N; ++K)
        C[I][J] += A[I][K] * B[K][J];
    }
}

__attribute__((optnone)) int main(int Count, char **Words) {
  k_init(Count, Words);
  int N = k_size(128, 40);
  for (int I = 0; I < N * N; ++I) {
    A[I / N][I % N] = k_uniform(-1, 1);
    B[I / N][I % N] = k_uniform(-1, 1);
  }
  kernel(N);
  k_output(C, 2048 * 130, K_F32);
  return k_report();
}
