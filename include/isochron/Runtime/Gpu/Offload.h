/// \file
/// What code generated for the GPU calls. One run of a nest is a region:
///
///   if (begin) {
///     gather what is read into the arrays' host images;
///     upload; launch...;
///     if (download) scatter what was written;
///     end;
///   }
///
/// The program's own data changes only in the scatter, so after any failure the
/// CPU code can run instead. Every field here takes eight bytes.
#ifndef ISOCHRON_RUNTIME_GPU_OFFLOAD_H
#define ISOCHRON_RUNTIME_GPU_OFFLOAD_H

#include <cstdint>

namespace isochron::gpu {

/// CUDA's limits on one launch.
constexpr int64_t MaxThreads = 1024, MaxBlocks = INT32_MAX,
                  MaxSharedBytes = 48 << 10, MaxArguments = 512;

/// Grids and blocks have one dimension.
struct Kernel {
  const char *Name;
  /// The function that the PTX was made from, compiled for the host, with a
  /// call of isochron_gpu_touch before each access to memory.
  void (*Twin)(const int64_t *Arguments, int32_t Block, int32_t Thread,
               char *Shared);
  int64_t Threads, SharedBytes, NumArguments, HasBarriers;
  /// The driver's handle, once loaded.
  void *Function;
};

struct Module {
  const char *Ptx;
  Kernel *const *Kernels;
  int64_t NumKernels;
  /// Whether its results depend on the floating-point mode.
  int64_t IsStrict;
  /// 0 at first; then 1, or -1 if the driver would not take it.
  int64_t IsLoaded;
};

struct ByteRange {
  int64_t From, To;

  int64_t size() const { return To > From ? To - From : 0; }
};

struct Array {
  const char *Name;
  int64_t Bytes;
  ByteRange In, Out;
  /// Set by begin. Host is null if nothing is copied.
  char *Host, *Device;
};

struct Device;

struct Region {
  const Device *On;
  Array *Arrays;
  int64_t NumArrays, HasFailed, Errno;
};

extern "C" {
/// Returns 0, holding nothing, if the CPU code should run. \p Gain is the
/// expected saving in seconds.
int64_t isochron_gpu_begin(Region *R, Module *Code, Array *Arrays,
                           int64_t NumArrays, double Gain);
void isochron_gpu_upload(Region *R);
void isochron_gpu_launch(Region *R, const Kernel *K, int64_t Blocks,
                         const int64_t *Arguments);
/// Returns whether everything since begin succeeded.
int64_t isochron_gpu_download(Region *R);
void isochron_gpu_end(Region *R);

/// What twins call. \p Site numbers the kernel's loads and stores, or, from 1,
/// its barriers. \p Iteration tells apart the trips of the loops around it.
void isochron_gpu_touch(const char *Address, int32_t Bytes, int32_t IsWrite,
                        int32_t Site, int64_t Iteration);
void isochron_gpu_barrier(int32_t Site);
}

} // namespace isochron::gpu

#endif
