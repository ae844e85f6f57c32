#include "Device.h"
#include "Spares.h"
#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cfloat>
#include <cinttypes>
#include <cstdlib>
#include <cstring>

using namespace isochron::gpu;

/// Kernels round to nearest and keep subnormal numbers, whatever this thread
/// has been told to do.
static bool hasDefaultArithmetic() {
  volatile float Least = FLT_TRUE_MIN, One = 1, Small = FLT_EPSILON / 8;
  return Least + Least != 0 && One + Small == One && One - Small == One;
}

/// Starting the driver is slow, so it waits until the savings that were passed
/// up would have paid for it.
static bool repaysStartUp(double Gain) {
  constexpr int64_t StartUpMicroseconds = 300'000;
  static std::atomic<int64_t> Forgone;
  if (Forgone < StartUpMicroseconds)
    Forgone += int64_t(std::min<double>(Gain * 1e6, StartUpMicroseconds));
  return Forgone >= StartUpMicroseconds;
}

static const Device *decline(const char *Reason) {
  trace("cpu: %s", Reason);
  return nullptr;
}

static const Device *chooseDevice(const Module &Code, double Gain) {
  Settings::DeviceChoice Choice = settings().Choice;
  if (Choice == Settings::None)
    return decline("ISOCHRON_DEVICE is none");
  if (Choice == Settings::OnlyCuda)
    if (const char *Problem = openCuda())
      fail("ISOCHRON_DEVICE is cuda, but %s", Problem);
  if (!(Gain > 0))
    return decline("too small to repay the copies and launches");
  if (Code.IsStrict && !hasDefaultArithmetic())
    return decline("the floating-point mode is not the default");
  if (Choice == Settings::OnlyEmulator)
    return &Emulator;
  if (Choice == Settings::Auto && !repaysStartUp(Gain))
    return decline("too small to repay starting the driver");
  const char *Problem = openCuda();
  return Problem ? decline(Problem) : &Cuda;
}

static Spares
    Images([](int64_t Bytes) { return static_cast<char *>(malloc(Bytes)); },
           [](char *Memory) { free(Memory); });

static bool allocate(const Device &On, Array &A) {
  A.Device = On.Allocate(A.Bytes);
  if (!A.Device || A.In.size() + A.Out.size() == 0)
    return A.Device;
  A.Host = Images.take(A.Bytes);
  // A cell that the gather missed must not look right by chance.
  if (A.Host && &On == &Emulator)
    memset(A.Host, 0xff, A.Bytes);
  return A.Host;
}

int64_t isochron::gpu::isochron_gpu_begin(Region *R, Module *Code,
                                          Array *Arrays, int64_t NumArrays,
                                          double Gain) {
  *R = {nullptr, Arrays, 0, false, errno};
  R->On = chooseDevice(*Code, Gain);
  if (R->On && !R->On->Enter(*Code))
    R->On = decline("the device did not take the kernels");
  if (!R->On) {
    errno = int(R->Errno);
    return 0;
  }
  while (R->NumArrays < NumArrays) {
    Array &A = Arrays[R->NumArrays++];
    A.Host = nullptr;
    if (!allocate(*R->On, A)) {
      decline("out of memory");
      isochron_gpu_end(R);
      return 0;
    }
  }
  return 1;
}

void isochron::gpu::isochron_gpu_upload(Region *R) {
  for (Array *A = R->Arrays; A != R->Arrays + R->NumArrays; ++A) {
    if (R->HasFailed || A->In.size() == 0)
      continue;
    trace("copy in %s, %" PRId64 " bytes", A->Name, A->In.size());
    R->HasFailed = !R->On->CopyIn(A->Device + A->In.From, A->Host + A->In.From,
                                  A->In.size());
  }
}

void isochron::gpu::isochron_gpu_launch(Region *R, const Kernel *K,
                                        int64_t Blocks,
                                        const int64_t *Arguments) {
  if (R->HasFailed || Blocks <= 0)
    return;
  trace("launch %s, %" PRId64 " blocks of %" PRId64 " threads", K->Name, Blocks,
        K->Threads);
  R->HasFailed = Blocks > MaxBlocks || !R->On->Launch(*K, Blocks, Arguments);
}

int64_t isochron::gpu::isochron_gpu_download(Region *R) {
  R->HasFailed |= !R->On->Finish();
  for (Array *A = R->Arrays; A != R->Arrays + R->NumArrays; ++A) {
    if (R->HasFailed || A->Out.size() == 0)
      continue;
    trace("copy out %s, %" PRId64 " bytes", A->Name, A->Out.size());
    R->HasFailed = !R->On->CopyOut(A->Host + A->Out.From,
                                   A->Device + A->Out.From, A->Out.size());
  }
  if (R->HasFailed)
    decline("the device failed");
  return !R->HasFailed;
}

void isochron::gpu::isochron_gpu_end(Region *R) {
  for (Array *A = R->Arrays; A != R->Arrays + R->NumArrays; ++A) {
    if (A->Host)
      Images.giveBack(A->Host, A->Bytes);
    if (A->Device)
      R->On->Release(A->Device, A->Bytes);
  }
  R->On->Leave();
  errno = int(R->Errno);
}
