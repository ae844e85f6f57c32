// With fast-math flags, kernels approximate elementary functions. This program
// fails if one is more than a few units in the last place from the library's.
// RUN: %gpu-cc %force -fapprox-func -fno-math-errno -DREAL=float %s -lm -o %t
// RUN: %emulate %t 2>&1 | FileCheck %s
// RUN: %gpu-cc %force -fapprox-func -fno-math-errno -DREAL=double \
// RUN:   -march=native %s -lm -o %t
// RUN: %emulate %t 2>&1 | FileCheck %s
// CHECK-COUNT-12: isochron: launch

// RUN: %gpu-cc %force -fapprox-func -fmath-errno -DREAL=double -Rpass=isochron \
// RUN:   %s -lm -o %t 2>&1 | FileCheck %s --check-prefix=ERRNO
// ERRNO: stays on the CPU: it calls exp

#include <stdio.h>
#include <stdlib.h>
#include <tgmath.h>
#undef I

#ifndef REAL
#define REAL double
#endif

enum { Count = 2000, Specials = 7 };
static REAL X[Count], Y[Count], Got[Count];

#define KERNEL(Name, Formula)                                                  \
  __attribute__((noinline)) static void Name##Kernel(int N) {                  \
    for (int I = 0; I < N; ++I) {                                              \
      REAL A = X[I], B = Y[I];                                                 \
      Got[I] = Formula;                                                        \
    }                                                                          \
  }                                                                            \
  static long double Name##Exact(long double A, long double B) {               \
    return Formula;                                                            \
  }
KERNEL(exp, exp(A))
KERNEL(exp2, exp2(A))
KERNEL(log, log(A))
KERNEL(log2, log2(A))
KERNEL(log10, log10(A))
KERNEL(tanh, tanh(A))
KERNEL(sin, sin(A))
KERNEL(cos, cos(A))
KERNEL(tan, tan(A))
KERNEL(pow, pow(A, B))
KERNEL(cube, pow(A, (REAL)-3))

/// The arguments' sizes spread evenly from 2^Low to 2^High.
__attribute__((optnone)) static void
check(const char *Name, void (*Kernel)(int),
      long double (*Exact)(long double, long double), double Low, double High,
      double Units) {
  int IsFloat = sizeof(REAL) == 4;
  REAL Special[Specials] = {0, 1, -1, NAN, -2, INFINITY, -INFINITY};
  for (int I = 0; I < Count; ++I) {
    X[I] = (I % 4 ? 1 : -1) * exp2(Low + (High - Low) * drand48());
    Y[I] = I % 3 ? 4 * drand48() - 2 : I % 5 - 2;
  }
  // An infinite angle would send the whole loop to the CPU.
  for (int I = 0; I < Specials - (High == 23 ? 2 : 0); ++I)
    X[I] = Special[I];
  Kernel(Count);
  for (int I = 0; I < Count; ++I) {
    REAL Wanted = Exact(X[I], Y[I]);
    double Unit = fmax(fabs(Wanted) * (IsFloat ? 0x1p-23 : 0x1p-52),
                       IsFloat ? 0x1p-149 : 0x1p-1074);
    if (Got[I] == Wanted || (isnan(Got[I]) && isnan(Wanted)) ||
        (isfinite(Wanted) && fabs(Got[I] - Wanted) <= Units * Unit))
      continue;
    printf("%s(%a, %a) is %a, not %a\n", Name, X[I], Y[I], Got[I], Wanted);
    exit(1);
  }
}

#define CHECK(Name, ...) check(#Name, Name##Kernel, Name##Exact, __VA_ARGS__)

int main(void) {
  int Range = sizeof(REAL) == 4 ? 149 : 1074;
  CHECK(exp, -9, 12, 2);
  CHECK(exp2, -9, 12, 2);
  CHECK(log, -Range, Range, 3);
  CHECK(log2, -2, 2, 3);
  CHECK(log10, -9, 9, 3);
  CHECK(tanh, -30, 7, 3);
  CHECK(sin, -9, 23, 3);
  CHECK(cos, -9, 23, 3);
  CHECK(tan, -9, 23, 4);
  CHECK(pow, -5, 5, 16);
  CHECK(cube, -9, 9, 3);
  // The CPU code takes over from a kernel that meets a huge angle.
  CHECK(sin, 30, 90, 1);
}
