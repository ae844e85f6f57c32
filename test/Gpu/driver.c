// The CUDA path, against a mock of the driver. The nest updates its arrays in
// place, so running any part of it twice shows.
//
// DEFINE: %{runtime} = -I%utils/../include -I%utils/../lib/Runtime/Gpu
// RUN: mkdir -p %t.driver %t.partial
// RUN: %clangxx -shared -fPIC %{runtime} %S/Inputs/MockDriver.cpp \
// RUN:   -o %t.driver/libcuda.so.1
// RUN: %gpu-cc %force %{runtime} %s %S/Inputs/MockBridge.cpp -rdynamic \
// RUN:   -Wl,--wrap=isochron_gpu_launch -o %t
// RUN: %clang %s -o %t.plain && %t.plain > %t.expected
// DEFINE: %{mock} = env ISOCHRON_TRACE=1 LD_LIBRARY_PATH=%t.driver
// DEFINE: %{run} = %t 2> %t.log | diff %t.expected - && \
// DEFINE:   FileCheck %s --input-file=%t.log --implicit-check-not='broken rule'

// Modules and memory are cached, from one thread or from several.
// RUN: %{mock} %{run} --check-prefix=CACHED
// CACHED: mock: 1 loads, 2 allocations, 0 frees, 6 launches
// RUN: %t.plain threads > %t.threads
// RUN: %{mock} %t threads 2> %t.log | diff %t.threads -
// RUN: FileCheck %s --input-file=%t.log --check-prefix=THREADS
// THREADS: mock: 1 loads, {{[2-8]}} allocations, 0 frees, 24 launches

// A child of fork() leaves the driver alone.
// RUN: %t.plain fork > %t.fork
// RUN: %{mock} %t fork 2> %t.log | diff %t.fork -
// RUN: FileCheck %s --input-file=%t.log --check-prefix=FORK
// FORK: isochron: cpu: the device did not take the kernels

// DEFINE: %{fails} = %{run} --check-prefix=FAILS
// RUN: %{mock} MOCK_FAIL=cuInit %{fails}
// RUN: %{mock} MOCK_FAIL=cuDeviceGet %{fails}
// RUN: %{mock} MOCK_FAIL=cuDevicePrimaryCtxRetain %{fails}
// RUN: %{mock} MOCK_FAIL=cuCtxPushCurrent_v2 %{fails}
// RUN: %{mock} MOCK_FAIL=cuCtxPushCurrent_v2 MOCK_CALL=2 %{fails}
// RUN: %{mock} MOCK_FAIL=cuCtxPopCurrent_v2 %{fails}
// RUN: %{mock} MOCK_FAIL=cuModuleLoadData %{fails}
// RUN: %{mock} MOCK_FAIL=cuModuleGetFunction %{fails}
// RUN: %{mock} MOCK_FAIL=cuModuleGetFunction MOCK_CALL=2 %{fails}
// RUN: %{mock} MOCK_FAIL=cuMemAlloc_v2 %{fails}
// RUN: %{mock} MOCK_FAIL=cuMemAlloc_v2 MOCK_CALL=2 MOCK_STATUS=2 %{fails}
// RUN: %{mock} MOCK_FAIL=cuMemcpyHtoD_v2 %{fails}
// RUN: %{mock} MOCK_FAIL=cuMemcpyHtoD_v2 MOCK_CALL=2 %{fails}
// RUN: %{mock} MOCK_FAIL=cuLaunchKernel %{fails}
// RUN: %{mock} MOCK_FAIL=cuLaunchKernel MOCK_CALL=4 %{fails}
// RUN: %{mock} MOCK_FAIL=cuCtxSynchronize %{fails}
// RUN: %{mock} MOCK_FAIL=cuMemcpyDtoH_v2 %{fails}
// RUN: %{mock} MOCK_FAIL=cuMemcpyDtoH_v2 MOCK_CALL=2 %{fails}
// FAILS: mock: {{.*}} fails
// FAILS: isochron: cpu:

// Short of memory, it frees what it has cached and tries again.
// RUN: %t.plain grow > %t.grow
// RUN: %{mock} MOCK_FAIL=cuMemAlloc_v2 MOCK_CALL=3 MOCK_STATUS=2 MOCK_ONCE=1 \
// RUN:   %t grow 2> %t.log | diff %t.grow -
// RUN: FileCheck %s --input-file=%t.log --check-prefix=RETRY
// RETRY-NOT: isochron: cpu:
// RETRY: 2 frees, 6 launches

// RUN: not %{mock} ISOCHRON_DEVICE=cuda MOCK_FAIL=cuInit MOCK_STATUS=100 %t \
// RUN:   2>&1 | FileCheck %s --check-prefix=NO-DEVICE
// NO-DEVICE: isochron: error: ISOCHRON_DEVICE is cuda, but there is no usable
// NO-DEVICE-SAME: device: cuInit failed with CUDA error 100

// A driver that lacks functions counts as none.
// RUN: %clang -shared -x c /dev/null -o %t.partial/libcuda.so.1
// RUN: %{mock} LD_LIBRARY_PATH=%t.partial %{run} --check-prefix=NO-DRIVER
// RUN: not %{mock} LD_LIBRARY_PATH=%t.partial ISOCHRON_DEVICE=cuda %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NO-DRIVER
// NO-DRIVER: the CUDA driver cannot be loaded: {{.*}}cuInit

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Size = 48 };
typedef struct {
  double A[Size][Size], B[Size][Size];
  int Growth, Errno;
} Job;

__attribute__((noinline)) void kernel(int N, double A[][Size],
                                      double B[][Size]) {
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      A[I][J] += 0.5 * B[I][J];
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      B[I][J] -= A[J][I];
}

__attribute__((optnone)) void *work(void *Argument) {
  Job *Own = Argument;
  for (int I = 0; I < Size * Size; ++I)
    Own->B[I / Size][I % Size] = I % 13;
  errno = EINTR;
  for (int Round = 0; Round < 3; ++Round)
    kernel(20 + Round * Own->Growth, Own->A, Own->B);
  Own->Errno = errno;
  return 0;
}

__attribute__((optnone)) void print(const Job *Own) {
  for (int I = 0; I < Size * Size; ++I)
    printf("%a %a\n", Own->A[I / Size][I % Size], Own->B[I / Size][I % Size]);
  printf("errno %d\n", Own->Errno);
  fflush(stdout);
}

__attribute__((optnone)) int main(int Count, char **Words) {
  static Job Jobs[4];
  const char *Mode = Count > 1 ? Words[1] : "";
  int Workers = strcmp(Mode, "threads") ? 1 : 4;
  Jobs[0].Growth = strcmp(Mode, "grow") ? 0 : 12;
  pthread_t Threads[4];
  for (int Which = 0; Which < Workers; ++Which)
    pthread_create(&Threads[Which], 0, work, &Jobs[Which]);
  for (int Which = 0; Which < Workers; ++Which) {
    pthread_join(Threads[Which], 0);
    print(&Jobs[Which]);
  }
  if (!strcmp(Mode, "fork") && fork() == 0) {
    work(&Jobs[1]);
    print(&Jobs[1]);
    _exit(0);
  }
  wait(0);
}
