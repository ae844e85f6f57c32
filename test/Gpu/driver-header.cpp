// The runtime's own declarations of the driver agree with the toolkit's.
// REQUIRES: cuda-headers
// RUN: %clangxx -fsyntax-only -DHAS_TOOLKIT -isystem %cuda-include \
// RUN:   -I%utils/../lib/Runtime/Gpu %s

#ifdef HAS_TOOLKIT
#include "Driver.h"
#include <cuda.h>
#include <type_traits>

using namespace isochron::gpu;

/// The runtime writes handles as void *, and enumerations as int.
template <typename T> struct Plain {
  using Type =
      std::conditional_t<std::is_class_v<T>, void,
                         std::conditional_t<std::is_enum_v<T>, int, T>>;
};
template <typename T> struct Plain<T *> {
  using Type = typename Plain<T>::Type *;
};
template <typename Result, typename... Parameters>
struct Plain<Result(Parameters...)> {
  using Type =
      typename Plain<Result>::Type(typename Plain<Parameters>::Type...);
};

// Expanding the name shows if cuda.h would pick a later version of it.
#define SPELL(Name) #Name
#define COMPARE(Name, ...)                                                     \
  static_assert(                                                               \
      std::is_same_v<Plain<decltype(Name)>::Type, int(__VA_ARGS__)>);          \
  static_assert(__builtin_strcmp(SPELL(Name), #Name) == 0);
ISOCHRON_DRIVER_FUNCTIONS(COMPARE)

static_assert(DriverSuccess == CUDA_SUCCESS &&
              DriverOutOfMemory == CUDA_ERROR_OUT_OF_MEMORY);
#endif
