// Stands in for libcuda.so.1. It ends the program at a call that the real
// driver would reject, and hands the work to the program's emulator.
//
// MOCK_FAIL=NAME makes a function fail, from its MOCK_CALL-th call on, with the
// status MOCK_STATUS. With MOCK_ONCE, only that call fails.

#include "Device.h"
#include "Driver.h"
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

using namespace isochron::gpu;

extern "C" const Device *mockDevice();
extern "C" const Kernel *mockKernel();

namespace {

std::mutex Mutex;
std::map<std::string, int> Calls;
std::map<DeviceAddress, size_t> Live;
bool IsInitialised, IsRetained;
int Primary, TotalDepth;
thread_local int Depth;

void require(bool Holds, const char *Rule) {
  if (Holds)
    return;
  fprintf(stderr, "mock: broken rule: %s\n", Rule);
  _Exit(EXIT_FAILURE);
}

int setting(const char *Name, int Default) {
  return getenv(Name) ? atoi(getenv(Name)) : Default;
}

/// Lives as long as one call of the driver.
struct Call {
  Call(const char *Name, bool NeedsContext) {
    require(IsInitialised || strcmp(Name, "cuInit") == 0, "cuInit comes first");
    require(Depth > 0 || !NeedsContext, "a context is current");
    int Number = ++Calls[Name], First = setting("MOCK_CALL", 1);
    const char *Victim = getenv("MOCK_FAIL");
    if (Victim && strcmp(Victim, Name) == 0 &&
        (getenv("MOCK_ONCE") ? Number == First : Number >= First)) {
      fprintf(stderr, "mock: %s fails\n", Name);
      Status = setting("MOCK_STATUS", 999);
    }
  }

  std::lock_guard<std::mutex> Held{Mutex};
  int Status = DriverSuccess;
};

char *asPointer(DeviceAddress Address) {
  return reinterpret_cast<char *>(Address);
}

struct Report {
  ~Report() {
    require(TotalDepth == 0, "each push has its pop");
    fprintf(stderr, "mock: %d loads, %d allocations, %d frees, %d launches\n",
            Calls["cuModuleLoadData"], Calls["cuMemAlloc_v2"],
            Calls["cuMemFree_v2"], Calls["cuLaunchKernel"]);
  }
} AtExit;

} // namespace

#define ENTER(NeedsContext)                                                    \
  Call This(__func__, NeedsContext);                                           \
  if (This.Status != DriverSuccess)                                            \
  return This.Status

extern "C" {

// The definitions must match the runtime's declarations.
#define DECLARE(Name, ...) int Name(__VA_ARGS__);
ISOCHRON_DRIVER_FUNCTIONS(DECLARE)

int cuInit(unsigned Flags) {
  ENTER(false);
  require(Flags == 0, "cuInit takes no flags");
  IsInitialised = true;
  return 0;
}

int cuDeviceGet(int *Handle, int Ordinal) {
  ENTER(false);
  *Handle = 70 + Ordinal;
  return 0;
}

int cuDevicePrimaryCtxRetain(void **Context, int Handle) {
  ENTER(false);
  require(Handle == 70 && !IsRetained, "the first device is retained once");
  IsRetained = true;
  *Context = &Primary;
  return 0;
}

int cuCtxPushCurrent_v2(void *Context) {
  ENTER(false);
  require(Context == &Primary, "the primary context is used");
  ++Depth, ++TotalDepth;
  return 0;
}

int cuCtxPopCurrent_v2(void **Context) {
  Call This(__func__, true);
  --Depth, --TotalDepth;
  *Context = &Primary;
  return This.Status;
}

int cuCtxSynchronize() {
  ENTER(true);
  return 0;
}

int cuModuleLoadData(void **Handle, const void *Image) {
  ENTER(true);
  require(strstr(static_cast<const char *>(Image), ".address_size 64"),
          "a module is PTX");
  *Handle = const_cast<void *>(Image);
  return 0;
}

/// A function is the place of its name in the PTX.
int cuModuleGetFunction(void **Handle, void *Module, const char *Name) {
  ENTER(true);
  std::string Entry = std::string(".visible .entry ") + Name + "(";
  *Handle = strstr(static_cast<char *>(Module), Entry.c_str());
  require(*Handle, "a function is in its module");
  return 0;
}

int cuMemAlloc_v2(DeviceAddress *Address, size_t Bytes) {
  ENTER(true);
  require(Bytes > 0, "an allocation is not empty");
  *Address = reinterpret_cast<DeviceAddress>(mockDevice()->Allocate(Bytes));
  Live[*Address] = Bytes;
  return 0;
}

int cuMemFree_v2(DeviceAddress Address) {
  ENTER(true);
  require(Live.count(Address), "only live memory is freed");
  mockDevice()->Release(asPointer(Address), Live.extract(Address).mapped());
  return 0;
}

int cuMemcpyHtoD_v2(DeviceAddress To, const void *From, size_t Bytes) {
  ENTER(true);
  return !mockDevice()->CopyIn(asPointer(To), static_cast<const char *>(From),
                               Bytes);
}

int cuMemcpyDtoH_v2(void *To, DeviceAddress From, size_t Bytes) {
  // A copy that fails may have written anything.
  memset(To, 0x55, Bytes);
  ENTER(true);
  return !mockDevice()->CopyOut(static_cast<char *>(To), asPointer(From),
                                Bytes);
}

int cuLaunchKernel(void *Function, unsigned Blocks, unsigned GridY,
                   unsigned GridZ, unsigned Threads, unsigned BlockY,
                   unsigned BlockZ, unsigned SharedBytes, void *Stream,
                   void **Parameters, void **Extra) {
  ENTER(true);
  require(GridY * GridZ * BlockY * BlockZ == 1 && !SharedBytes && !Stream &&
              !Extra,
          "a launch has one dimension and no extras");
  const Kernel &K = *mockKernel();
  const char *Text = static_cast<const char *>(Function);
  require(Function == K.Function && Threads == K.Threads &&
              Threads <= unsigned(atoi(strstr(Text, ".maxntid") + 8)),
          "the block fits the kernel");
  int64_t Arguments[MaxArguments], Count = 0;
  for (const char *End = strchr(Text, ')');
       (Text = strstr(Text + 1, ".param ")) && Text < End; ++Count) {
    require(strncmp(Text, ".param .u64", 11) == 0, "parameters have 64 bits");
    Arguments[Count] = *static_cast<int64_t *>(Parameters[Count]);
  }
  require(Count == K.NumArguments, "each parameter gets an argument");
  return !mockDevice()->Launch(K, Blocks, Arguments);
}
}
