/// \file
/// A growing array for the emulator, which cannot use std::vector.
#ifndef ISOCHRON_LIB_RUNTIME_GPU_LIST_H
#define ISOCHRON_LIB_RUNTIME_GPU_LIST_H

#include "Device.h"
#include <cstdlib>

namespace isochron::gpu {

/// \p T must be plain data.
template <typename T> struct List {
  T *Items = nullptr;
  int64_t Size = 0, Capacity = 0;

  T *begin() const { return Items; }
  T *end() const { return Items + Size; }

  void push(const T &Item) {
    if (Size == Capacity) {
      Capacity = 2 * Capacity + 16;
      Items = static_cast<T *>(realloc(Items, Capacity * sizeof(T)));
      if (!Items)
        fail("the emulator is out of memory");
    }
    Items[Size++] = Item;
  }
};

} // namespace isochron::gpu

#endif
