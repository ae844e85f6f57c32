/// \file
/// Something that runs kernels. C programs link this library, so it uses
/// nothing of C++'s own run-time library.
#ifndef ISOCHRON_LIB_RUNTIME_GPU_DEVICE_H
#define ISOCHRON_LIB_RUNTIME_GPU_DEVICE_H

#include "isochron/Runtime/Gpu/Offload.h"

namespace isochron::gpu {

/// A thread calls the others between a successful Enter and Leave. False or
/// null means failure.
struct Device {
  bool (*Enter)(Module &Code);
  void (*Leave)();
  char *(*Allocate)(int64_t Bytes);
  void (*Release)(char *Memory, int64_t Bytes);
  bool (*CopyIn)(char *To, const char *From, int64_t Bytes);
  bool (*CopyOut)(char *To, const char *From, int64_t Bytes);
  bool (*Launch)(const Kernel &K, int64_t Blocks, const int64_t *Arguments);
  /// Waits for the launches, and tells whether they ran.
  bool (*Finish)();
};

extern const Device Cuda, Emulator;

/// Loads the driver on the first call. Returns why CUDA cannot be used, or
/// null.
const char *openCuda();

struct Settings {
  enum DeviceChoice { Auto, OnlyCuda, OnlyEmulator, None } Choice;
  bool Traces, IsReversed;
};

/// The environment, as it was at the first call.
const Settings &settings();

/// Prints "isochron: " and a line to stderr, if tracing is on.
[[gnu::format(printf, 1, 2)]] void trace(const char *Format, ...);

/// Prints such a line in any case, and ends the program.
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char *Format, ...);

} // namespace isochron::gpu

#endif
