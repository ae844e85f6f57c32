// What stays on the CPU, at compile time and at run time.
// RUN: %gpu-cc %force -Rpass=isochron %kernel-h %s -lm -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: %clang %kernel-h %s -lm -o %t.plain && %t.plain > %t.expected
// RUN: %emulate %t 2> %t.log | diff %t.expected -
// RUN: FileCheck %s --input-file=%t.log

// RUN: env ISOCHRON_DEVICE=none ISOCHRON_TRACE=1 %t 2> %t.log \
// RUN:   | diff %t.expected -
// RUN: not grep launch %t.log
// RUN: not env ISOCHRON_DEVICE=tpu %t 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: ISOCHRON_DEVICE is 'tpu'; the choices are auto, cuda, emulator, none

#define _GNU_SOURCE
#include "kernel.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <sys/mman.h>

NOINLINE void exponentials(int N, double *restrict X) {
  // REMARK: :[[#@LINE+1]]:{{.*}} stays on the CPU: it calls exp
  for (int I = 0; I < N; ++I)
    X[I] = exp(X[I]);
}

NOINLINE void gather(int N, double *restrict X, double *Y, int *Where) {
  // REMARK: :[[#@LINE+1]]:{{.*}} stays on the CPU: data decides which elements
  for (int I = 0; I < N; ++I)
    X[I] += Y[Where[I]];
}

NOINLINE void pick(int N, double *restrict X, double *Y) {
  // REMARK: :[[#@LINE+1]]:{{.*}} stays on the CPU: data decides whether
  for (int I = 0; I < N; ++I)
    if (X[I] > 100)
      X[I] = Y[I];
}

NOINLINE void chain(int N, double *X) {
  // REMARK: :[[#@LINE+1]]:{{.*}} stays on the CPU: none of its loops
  for (int I = 2; I < N; ++I)
    X[I] += X[I - 1] / X[I - 2];
}

NOINLINE void roots(int N, double *X) {
  // REMARK: :[[#@LINE+1]]:{{.*}} on the GPU
  for (int I = 0; I < N; ++I)
    X[I] = sqrt(X[I]);
}

NOINLINE void clamp(int N, double *X) {
  // REMARK: :[[#@LINE+1]]:{{.*}} on the GPU
  for (int I = 0; I < N; ++I)
    if (X[I] > 1)
      X[I] = 1;
}

__attribute__((optnone)) int main(void) {
  enum { N = 300 };
  double *X = k_doubles(N, 1, 2), *Y = k_doubles(N, 0, 1);
  exponentials(N, X);
  gather(N, X, Y, k_ints(N, N));
  pick(N, X, NULL);
  chain(N, X);
  roots(0, NULL);

  // CHECK: isochron: launch
  errno = 0;
  roots(N, X);
  printf("errno %d\n", errno);
  // The CPU code runs after the kernel, for errno and the NaN's bits.
  // CHECK: isochron: launch
  Y[7] = -1;
  roots(N, Y);
  printf("errno %d\n", errno);

  // CHECK: isochron: cpu: the floating-point mode is not the default
  fesetround(FE_UPWARD);
  roots(N, X);
  fesetround(FE_TONEAREST);

  // Elements that do not change are not stored.
  // CHECK: isochron: launch
  // CHECK: isochron: launch
  clamp(N, mmap(0, N * 8, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  clamp(N / 2, X);

  k_output(X, N, K_F64);
  k_output(Y, N, K_F64);
  return k_report();
}
