// The guards on integers: each passes for ordinary arguments and fails for
// others.
// RUN: %run-traced
#include "Data.h"
#include <setjmp.h>

KERNEL void wraps(unsigned n, unsigned ld, const double *a, double *b) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < n; j++)
      b[j * n + i] = a[2 * i * ld + j];
}

KERNEL void narrow(unsigned char first, unsigned char last, double *a) {
  for (int i = 0; i < 9; i++)
    for (unsigned char j = first; j != last; j++)
      a[i * 256 + j] += i;
}

KERNEL void huge(long first, long n, double *a) {
  for (long i = first; i < first + n; i++)
    for (long j = 0; j < n; j++)
      a[j * n + i - first] += (double)i;
}

KERNEL void idle(int n, int m, double *a, const double *b) {
  for (int i = 0; i < n; i++) {
    a[i] = 1;
    for (int j = 0; j < m; j++)
      a[i] += b[j];
  }
}

KERNEL void ring(int n, int shift, const double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[(i + shift) % n * n + j] + a[i * n + (j + n - 1) % n];
}

KERNEL void versions(int n, int inc, const double *x, double *y) {
  for (int j = 0; j < n; j++)
    if (inc == 1)
      for (int i = 0; i < n; i++)
        y[j] += x[i + j];
    else
      for (int i = 0; i < n; i++)
        y[j] += x[i * inc + j];
}

KERNEL void byteStride(long n, long bytes, double *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      a[(i * bytes >> 3) + j] += (double)i;
}

struct View {
  char *data;
  long down, across;
};

KERNEL void descriptor(long n, const struct View *v) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      *(double *)(v->data + i * v->down + j * v->across) += (double)i;
}

KERNEL void sentinel(size_t n, size_t count, double *a) {
  for (size_t i = 0; i < n; i++) {
    size_t length = count == (size_t)-1 ? n - i : count;
    for (size_t j = 0; j < length; j++)
      a[j * n + i] += 1;
  }
}

static jmp_buf Escape;
__attribute__((noinline, noreturn)) void fail(void) { longjmp(Escape, 1); }

KERNEL void checked(size_t n, size_t length, double *a) {
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < n; i++) {
      if (i * n + j >= length)
        fail();
      a[i * n + j] += 1;
    }
}

struct Filter {
  int taps;
  double gain;
};

KERNEL void absent(int n, int on, const struct Filter *f, int by, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[i * n + j] += 1;
      if (on)
        for (int k = 0; k < f->taps / by; k++)
          a[i * n + j] *= f->gain;
    }
}

int main(void) {
  // CHECK: isochron: ran wraps
  TRY(wraps(16, 20, A, B));
  // Twice this is 20 modulo 2^32.
  // CHECK: isochron: skipped wraps
  TRY(wraps(16, 0x8000000A, A, B));

  // CHECK: isochron: ran narrow
  TRY(narrow(3, 100, A));
  // CHECK: isochron: skipped narrow
  TRY(narrow(100, 3, A));

  // CHECK: isochron: ran huge
  TRY(huge(-5, 20, A));
  // CHECK: isochron: skipped huge
  TRY(huge(1L << 40, 20, A));

  // CHECK: isochron: ran idle
  TRY(idle(20, 20, A, B));
  // CHECK: isochron: skipped idle
  TRY(idle(20, -1, A, NULL));

  // CHECK: isochron: ran ring
  TRY(ring(20, 1, A, B));
  // CHECK: isochron: skipped ring
  TRY(ring(20, 70, A, B));

  // CHECK: isochron: ran versions
  TRY(versions(20, 1, A, B));
  // CHECK: isochron: skipped versions
  TRY(versions(20, 2, A, B));

  // CHECK: isochron: ran byteStride
  TRY(byteStride(20, 200, A));
  // CHECK: isochron: skipped byteStride
  TRY(byteStride(20, 203, A));

  // CHECK: isochron: ran descriptor
  TRY(descriptor(20, &(struct View){(char *)A, 400, 8}));
  // CHECK: isochron: skipped descriptor
  TRY(descriptor(20, &(struct View){(char *)A, 400, 16}));

  // CHECK: isochron: ran sentinel
  TRY(sentinel(20, 9, A));
  // CHECK: isochron: skipped sentinel
  TRY(sentinel(20, -1, A));

  // Neither the null pointer nor the division by zero is reached.
  // CHECK: isochron: skipped absent
  TRY(absent(20, 0, NULL, 0, A));
  struct Filter f = {6, 0.75};
  // CHECK: isochron: ran absent
  TRY(absent(20, 1, &f, 2, A));

  // CHECK: isochron: ran checked
  TRY(checked(20, 400, A));
  // CHECK: isochron: skipped checked
  if (!setjmp(Escape))
    checked(20, 399, A);
  showAll();
}
