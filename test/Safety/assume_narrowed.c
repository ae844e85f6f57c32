// Loop nests with true __builtin_assume facts about the low bits of a wider
// argument that also bounds a loop.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"

unsigned A[128][128];
NOINLINE void before(long key) {
  __builtin_assume((short)key < 50);
  for (int i = 0; i < 100; i++)
    for (long j = 0; j < 100; j++)
      if (j < key)
        A[j][i] += i + 2 * j + 1;
}
NOINLINE void inside(long key) {
  for (int i = 0; i < 100; i++) {
    __builtin_assume((int)key + i < 120);
    for (long j = 0; j < 100; j++)
      if (j < key)
        A[j][i] += i + 2 * j + 1;
  }
}
int main(void) {
  FILL(unsigned, A, 100);
  before(20);
  SHOW(A);
  before(65536 + 20);
  SHOW(A);
  inside(20);
  SHOW(A);
  inside((1l << 32) + 20);
  SHOW(A);
}
