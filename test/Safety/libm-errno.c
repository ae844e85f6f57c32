// The C library leaves in errno only what lifting expects of each function.
// RUN: %clang -O1 -fno-builtin %s -lm -o %t && %t | FileCheck %s
// CHECK-DAG: sqrt: EDOM{{$}}
// CHECK-DAG: expf: ERANGE{{$}}
// CHECK-DAG: pow: EDOM ERANGE{{$}}

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

enum { NoErrno, DomainError, RangeError, EitherError, OtherError };
enum { Half = 150, Count = 2 * Half };

static double Doubles[Count];
static float Floats[Count];
static int Failed;

// Poles, edges of domains, and magnitudes from subnormal to the largest.
static void chooseArguments(void) {
  const double Special[] = {0,      0.5, 1,   1.5,  2,        3,
                            M_PI_2, 100, 180, 1000, INFINITY, NAN};
  enum { Specials = sizeof Special / sizeof *Special };
  for (int I = 0; I < Half; I++) {
    double Part = (double)(I - Specials) / (Half - Specials - 1);
    int IsSpecial = I < Specials;
    Doubles[I] = IsSpecial ? Special[I] : exp2(-1074 + 2097.99 * Part);
    Floats[I] = (float)(IsSpecial ? Special[I] : exp2(-149 + 276.99 * Part));
    Doubles[Half + I] = -Doubles[I];
    Floats[Half + I] = -Floats[I];
  }
}

static int takeErrno(void) {
  int Value = errno;
  errno = 0;
  if (Value == EDOM || Value == ERANGE)
    return Value == EDOM ? DomainError : RangeError;
  return Value ? OtherError : NoErrno;
}

static void compare(const char *Name, int Seen, int Expected) {
  printf("%s:%s%s\n", Name, Seen & DomainError ? " EDOM" : "",
         Seen & RangeError ? " ERANGE" : "");
  if (Seen & ~Expected) {
    fprintf(stderr, "%s sets errno to a value that is not listed\n", Name);
    Failed = 1;
  }
}

#define PROBE(Function, Arguments, Values, From)                               \
  {                                                                            \
    int Seen = 0;                                                              \
    for (int I = 0; I < Count * Count; I++) {                                  \
      __auto_type X = (From)[I / Count];                                       \
      __auto_type Y = (From)[I % Count];                                       \
      int Power = (I % Count - Half) * 16;                                     \
      (void)Y, (void)Power, (void)Function Arguments;                          \
      Seen |= takeErrno();                                                     \
    }                                                                          \
    compare(#Function, Seen, Values);                                          \
  }

int main(void) {
  chooseArguments();
  errno = 0;
#define LIBM(Function, Arguments, Values)                                      \
  PROBE(Function, Arguments, Values, Doubles)                                  \
  PROBE(Function##f, Arguments, Values, Floats)
#include "../../lib/Lift/Libm.def"
  return Failed;
}
