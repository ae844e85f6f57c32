#include "Spares.h"
#include <algorithm>

using namespace isochron::gpu;

/// Sizes are rounded up by at most an eighth, so that similar ones match.
static int64_t sizeClass(int64_t Bytes) {
  int64_t Step = 256;
  while (Step * 16 <= Bytes)
    Step *= 2;
  return (Bytes + Step - 1) / Step * Step;
}

char *Spares::remove(int Which) {
  Spare Taken = Kept[Which];
  std::copy(Kept + Which + 1, Kept + Count, Kept + Which);
  --Count;
  KeptBytes -= Taken.Bytes;
  return Taken.Memory;
}

char *Spares::take(int64_t Bytes) {
  Bytes = sizeClass(Bytes);
  Lock Held(Mutex);
  for (int Which = 0; Which < Count; ++Which)
    if (Kept[Which].Bytes == Bytes)
      return remove(Which);
  char *Memory = Allocate(Bytes);
  if (Memory || Count == 0)
    return Memory;
  while (Count > 0)
    Free(remove(0));
  return Allocate(Bytes);
}

void Spares::giveBack(char *Memory, int64_t Bytes) {
  Bytes = sizeClass(Bytes);
  if (Bytes > MostBytes)
    return Free(Memory);
  Lock Held(Mutex);
  while (Count == MostSpares || KeptBytes + Bytes > MostBytes)
    Free(remove(0));
  Kept[Count++] = {Memory, Bytes};
  KeptBytes += Bytes;
}
