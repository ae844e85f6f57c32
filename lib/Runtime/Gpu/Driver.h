/// \file
/// The part of CUDA's driver interface that is used, so that building needs no
/// toolkit. A test compares it with cuda.h.
#ifndef ISOCHRON_LIB_RUNTIME_GPU_DRIVER_H
#define ISOCHRON_LIB_RUNTIME_GPU_DRIVER_H

#include <cstddef>

namespace isochron::gpu {

using DeviceAddress = unsigned long long;
constexpr int DriverSuccess = 0, DriverOutOfMemory = 2;

/// Each function's symbol and parameters. All return a status.
#define ISOCHRON_DRIVER_FUNCTIONS(X)                                           \
  X(cuInit, unsigned)                                                          \
  X(cuDeviceGet, int *, int)                                                   \
  X(cuDevicePrimaryCtxRetain, void **, int)                                    \
  X(cuCtxPushCurrent_v2, void *)                                               \
  X(cuCtxPopCurrent_v2, void **)                                               \
  X(cuCtxSynchronize, void)                                                    \
  X(cuModuleLoadData, void **, const void *)                                   \
  X(cuModuleGetFunction, void **, void *, const char *)                        \
  X(cuMemAlloc_v2, DeviceAddress *, size_t)                                    \
  X(cuMemFree_v2, DeviceAddress)                                               \
  X(cuMemcpyHtoD_v2, DeviceAddress, const void *, size_t)                      \
  X(cuMemcpyDtoH_v2, void *, DeviceAddress, size_t)                            \
  X(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned,  \
    unsigned, unsigned, void *, void **, void **)

struct DriverFunctions {
#define ISOCHRON_DECLARE(Name, ...) int (*Name)(__VA_ARGS__);
  // NOLINTNEXTLINE(readability-identifier-naming): CUDA chose the names.
  ISOCHRON_DRIVER_FUNCTIONS(ISOCHRON_DECLARE)
#undef ISOCHRON_DECLARE
};

} // namespace isochron::gpu

#endif
