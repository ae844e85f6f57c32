/// \file
/// Runs kernels on the first device, in its primary context, so that it gets on
/// with programs that use CUDA themselves. All work goes to the default stream,
/// which orders it.

#include "Device.h"
#include "Driver.h"
#include "Spares.h"
#include <atomic>
#include <cstdio>
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

using namespace isochron::gpu;

namespace {

DriverFunctions Driver;
void *Context;
char Problem[256];
pid_t Opener;
/// A fault in a kernel spoils the context for good.
std::atomic<bool> IsBroken;

/// Guards every module's handles.
pthread_mutex_t Loading = PTHREAD_MUTEX_INITIALIZER;

} // namespace

static bool reported(const char *Call, int Status) {
  if (Status != DriverSuccess)
    trace("%s failed with CUDA error %d", Call, Status);
  return Status == DriverSuccess;
}

static bool survived(const char *Call, int Status) {
  if (Status != DriverSuccess && Status != DriverOutOfMemory)
    IsBroken = true;
  return reported(Call, Status);
}

static void open() {
  Opener = getpid();
  void *Library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  bool IsWhole = Library;
#define ISOCHRON_LOAD(Name, ...)                                               \
  IsWhole = IsWhole && (Driver.Name = reinterpret_cast<decltype(Driver.Name)>( \
                            dlsym(Library, #Name)));
  ISOCHRON_DRIVER_FUNCTIONS(ISOCHRON_LOAD)
#undef ISOCHRON_LOAD
  if (!IsWhole) {
    snprintf(Problem, sizeof Problem, "the CUDA driver cannot be loaded: %s",
             dlerror());
    return;
  }
  auto Passes = [](const char *Call, int Status) {
    if (Status != DriverSuccess)
      snprintf(Problem, sizeof Problem,
               "there is no usable device: %s failed with CUDA error %d", Call,
               Status);
    return Status == DriverSuccess;
  };
  int First = 0;
  if (Passes("cuInit", Driver.cuInit(0)) &&
      Passes("cuDeviceGet", Driver.cuDeviceGet(&First, 0)))
    Passes("cuDevicePrimaryCtxRetain",
           Driver.cuDevicePrimaryCtxRetain(&Context, First));
}

const char *isochron::gpu::openCuda() {
  static pthread_once_t Once = PTHREAD_ONCE_INIT;
  pthread_once(&Once, open);
  return *Problem ? Problem : nullptr;
}

static bool load(Module &Code) {
  void *Handle = nullptr;
  if (!reported("cuModuleLoadData", Driver.cuModuleLoadData(&Handle, Code.Ptx)))
    return false;
  for (int64_t Which = 0; Which < Code.NumKernels; ++Which) {
    Kernel &K = *Code.Kernels[Which];
    if (!reported("cuModuleGetFunction",
                  Driver.cuModuleGetFunction(&K.Function, Handle, K.Name)))
      return false;
  }
  return true;
}

static void leave() {
  void *Popped = nullptr;
  survived("cuCtxPopCurrent", Driver.cuCtxPopCurrent_v2(&Popped));
}

static bool enter(Module &Code) {
  // A context does not survive fork().
  if (IsBroken || getpid() != Opener ||
      !survived("cuCtxPushCurrent", Driver.cuCtxPushCurrent_v2(Context)))
    return false;
  Lock Held(Loading);
  if (!Code.IsLoaded)
    Code.IsLoaded = load(Code) ? 1 : -1;
  if (Code.IsLoaded < 0)
    leave();
  return Code.IsLoaded > 0;
}

static char *allocateAnew(int64_t Bytes) {
  DeviceAddress Address = 0;
  return !IsBroken &&
                 survived("cuMemAlloc", Driver.cuMemAlloc_v2(&Address, Bytes))
             ? reinterpret_cast<char *>(Address)
             : nullptr;
}

static void freeForGood(char *Memory) {
  survived("cuMemFree",
           Driver.cuMemFree_v2(reinterpret_cast<DeviceAddress>(Memory)));
}

static Spares DeviceMemory(allocateAnew, freeForGood);

static char *allocate(int64_t Bytes) { return DeviceMemory.take(Bytes); }

static void release(char *Memory, int64_t Bytes) {
  DeviceMemory.giveBack(Memory, Bytes);
}

static bool copyIn(char *To, const char *From, int64_t Bytes) {
  return survived(
      "cuMemcpyHtoD",
      Driver.cuMemcpyHtoD_v2(reinterpret_cast<DeviceAddress>(To), From, Bytes));
}

static bool copyOut(char *To, const char *From, int64_t Bytes) {
  return survived(
      "cuMemcpyDtoH",
      Driver.cuMemcpyDtoH_v2(To, reinterpret_cast<DeviceAddress>(From), Bytes));
}

static bool launch(const Kernel &K, int64_t Blocks, const int64_t *Arguments) {
  void *Pointers[MaxArguments];
  for (int64_t Which = 0; Which < K.NumArguments; ++Which)
    Pointers[Which] = const_cast<int64_t *>(Arguments + Which);
  // Shared memory is declared in the PTX, so none is asked for here.
  return survived("cuLaunchKernel",
                  Driver.cuLaunchKernel(K.Function, Blocks, 1, 1, K.Threads, 1,
                                        1, 0, nullptr, Pointers, nullptr));
}

static bool finish() {
  return survived("cuCtxSynchronize", Driver.cuCtxSynchronize());
}

const Device isochron::gpu::Cuda = {enter,  leave,   allocate, release,
                                    copyIn, copyOut, launch,   finish};
