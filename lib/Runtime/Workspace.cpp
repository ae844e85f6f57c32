#include "isochron/Runtime/System.h"

namespace isochron::runtime {

constexpr Int LineBytes = 64;
constexpr Int HugePageBytes = Int(2) << 20;
/// More than any address space holds, and small enough that sums cannot wrap.
constexpr Int MaxBytes = Int(1) << 60;

static Int alignUp(Int Value, Int Alignment) {
  return (Value + Alignment - 1) & -Alignment;
}

Int isochron_acquire(Workspace *Space, Int SharedBytes, Int PrivateBytes,
                     Int Threads) {
  if (SharedBytes < 0 || SharedBytes > MaxBytes || PrivateBytes < 0 ||
      Threads < 1 || PrivateBytes > MaxBytes / Threads)
    return 0;
  SharedBytes = alignUp(SharedBytes, LineBytes);
  PrivateBytes = alignUp(PrivateBytes, LineBytes);
  *Space = {nullptr, nullptr, PrivateBytes, Threads, nullptr};
  Int Bytes = SharedBytes + PrivateBytes * Threads;
  if (Bytes == 0)
    return 1;

  // Clearing one huge page costs less than faulting in half of it by small
  // ones.
  bool IsLarge = Bytes >= HugePageBytes / 2;
  Int Alignment = IsLarge ? HugePageBytes : LineBytes;
  Bytes = alignUp(Bytes, Alignment);
  SavedErrno Errno;
  Space->Allocation = malloc(Bytes + Alignment);
  if (!Space->Allocation)
    return 0;
  Int Padding = -reinterpret_cast<Int>(Space->Allocation) & (Alignment - 1);
  Space->Shared = static_cast<char *>(Space->Allocation) + Padding;
  Space->Private = Space->Shared + SharedBytes;
  if (IsLarge)
    madvise(Space->Shared, Bytes, AdviseHugePages);
  return 1;
}

void isochron_release(Workspace *Space) {
  if (!Space->Allocation)
    return;
  SavedErrno Errno;
  free(Space->Allocation);
}

} // namespace isochron::runtime
