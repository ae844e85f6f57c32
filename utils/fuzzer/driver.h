/* Data, guard pages and hashing for generated programs. It is pasted into each
   one, so that a failing program stands alone. */
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HELPER static __attribute__((unused, noinline, optnone))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static uint64_t Seed = 1;

HELPER int nextRandom(void) {
  Seed = Seed * 6364136223846793005u + 1442695040888963407u;
  return (int)(Seed >> 44);
}

/* Memory with an unmapped page just before or just after it. */
HELPER void *allocate(size_t Bytes) {
  const size_t Page = 65536, Rounded = (Bytes + Page - 1) / Page * Page;
  char *Start = mmap(0, Rounded + 2 * Page, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Start == MAP_FAILED ||
      mprotect(Start + Page, Rounded, PROT_READ | PROT_WRITE))
    abort();
  return Start + Page + (nextRandom() % 4 ? Rounded - Bytes : 0);
}

HELPER void fill(void *Data, size_t Count, size_t Width, int IsFloat) {
  for (size_t I = 0; I < Count; I++) {
    int Random = nextRandom();
    if (IsFloat && Width == 4)
      ((float *)Data)[I] = (float)Random / 524287 - 1;
    else if (IsFloat)
      ((double *)Data)[I] = (double)Random / 524287 - 1;
    else
      for (size_t Byte = 0; Byte < Width; Byte++)
        ((char *)Data)[I * Width + Byte] =
            (char)((long long)(Random % 200 - 60) >> 8 * Byte);
  }
}

/* All NaNs hash alike: LLVM leaves their signs and payloads open. */
HELPER void show(const char *Name, void *Data, size_t Count, size_t Width,
                 int IsFloat) {
  uint64_t Hash = 0;
  for (size_t I = 0; I < Count; I++) {
    int IsNan = IsFloat && (Width == 4 ? isnan(((float *)Data)[I])
                                       : isnan(((double *)Data)[I]));
    for (size_t Byte = 0; Byte < Width; Byte++)
      Hash = (Hash ^ (IsNan ? 255 : ((uint8_t *)Data)[I * Width + Byte])) *
             0x100000001b3u;
  }
  printf("%s %016llx\n", Name, (unsigned long long)Hash);
}
