// Linked into a program, with --wrap=isochron_gpu_launch, this lends the mock
// driver the emulator and the twin of the kernel that is being launched.

#include "Device.h"

using namespace isochron::gpu;

static thread_local const Kernel *Launching;

extern "C" {
const Device *mockDevice() { return &Emulator; }
const Kernel *mockKernel() { return Launching; }

decltype(isochron_gpu_launch) __real_isochron_gpu_launch;

void __wrap_isochron_gpu_launch(Region *R, const Kernel *K, int64_t Blocks,
                                const int64_t *Arguments) {
  Launching = K;
  __real_isochron_gpu_launch(R, K, Blocks, Arguments);
}
}
