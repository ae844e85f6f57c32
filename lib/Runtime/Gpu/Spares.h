/// \file
/// Keeps freed memory for the next region. The driver's allocator waits for the
/// device, and fresh pages of the host take longer to map than to fill.
#ifndef ISOCHRON_LIB_RUNTIME_GPU_SPARES_H
#define ISOCHRON_LIB_RUNTIME_GPU_SPARES_H

#include <cstdint>
#include <pthread.h>

namespace isochron::gpu {

class Lock {
public:
  explicit Lock(pthread_mutex_t &Mutex) : Mutex(Mutex) {
    pthread_mutex_lock(&Mutex);
  }
  Lock(const Lock &) = delete;
  ~Lock() { pthread_mutex_unlock(&Mutex); }

private:
  pthread_mutex_t &Mutex;
};

/// Any thread may call it.
class Spares {
public:
  /// \p Allocate returns null if it fails.
  constexpr Spares(char *(*Allocate)(int64_t), void (*Free)(char *))
      : Allocate(Allocate), Free(Free) {}

  /// Returns null if there is no memory, even without the spares.
  char *take(int64_t Bytes);
  void giveBack(char *Memory, int64_t Bytes);

private:
  struct Spare {
    char *Memory;
    int64_t Bytes;
  };
  static constexpr int MostSpares = 64;
  static constexpr int64_t MostBytes = int64_t(1) << 30;

  char *remove(int Which);

  char *(*Allocate)(int64_t);
  void (*Free)(char *);
  pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
  /// Oldest first.
  Spare Kept[MostSpares] = {};
  int Count = 0;
  int64_t KeptBytes = 0;
};

} // namespace isochron::gpu

#endif
