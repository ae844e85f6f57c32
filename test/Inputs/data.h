// Seeded contents for arrays, and a hash of every bit of them.
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static unsigned rng = 12345;
static int next(int m) {
  rng = rng * 1664525u + 1013904223u;
  return (int)(rng >> 16) % m;
}
static void show(const char *name, const void *p, size_t bytes) {
  unsigned long long h = 1469598103934665603ull;
  for (size_t i = 0; i < bytes; i++)
    h = (h ^ ((const unsigned char *)p)[i]) * 1099511628211ull;
  printf("%s %016llx\n", name, h);
}
#define FILL(T, a, m)                                                          \
  for (size_t q = 0; q < sizeof(a) / sizeof(T); q++)                           \
  ((T *)(a))[q] = (T)next(m)
#define SHOW(a) show(#a, a, sizeof(a))
