/// \file
/// What the runtime uses of the C library and of LLVM's OpenMP runtime,
/// declared as every 64-bit Linux has it.
#ifndef ISOCHRON_RUNTIME_SYSTEM_H
#define ISOCHRON_RUNTIME_SYSTEM_H

#include "isochron/Runtime/Tiles.h"

namespace isochron::runtime {

/// libomp's ident_t.
struct OpenMPLocation {
  int Reserved1, Flags, Reserved2, Reserved3;
  const char *Source;
};

/// struct timespec.
struct Duration {
  long Seconds, Nanoseconds;
};

constexpr int AdviseHugePages = 14, AllExceptions = 0x3f;
constexpr int Level1DataCacheSize = 188, Level2CacheSize = 191;

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" {
void *malloc(unsigned long Bytes);
void free(void *Memory);
int madvise(void *Start, unsigned long Bytes, int Advice);
int sched_yield();
int sched_getcpu();
int nanosleep(const Duration *Length, Duration *Left);
long sysconf(int Name);
char *getenv(const char *Name);
int strcmp(const char *Left, const char *Right);
extern struct File *stderr;
int fprintf(File *Stream, const char *Format, ...);
int fputs(const char *Text, File *Stream);
int *__errno_location();
/// femode_t takes at most 64 bits.
int fegetmode(Int *Mode);
int fesetmode(const Int *Mode);
/// fexcept_t takes at most 32 bits, one for each exception.
int fegetexceptflag(int *Flags, int Which);
int fesetexceptflag(const int *Flags, int Which);

int omp_in_parallel();
int omp_get_max_threads();
int omp_get_num_threads();
int omp_get_num_procs();
int __kmpc_global_thread_num(const OpenMPLocation *);
void __kmpc_push_num_threads(const OpenMPLocation *, int GlobalThread,
                             int Threads);
void __kmpc_fork_call(const OpenMPLocation *, int Arguments,
                      void (*Task)(int *, int *, ...), ...);
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

/// Puts errno back as it found it, or as told.
struct SavedErrno {
  int &Location = *__errno_location();
  int Value = Location;

  ~SavedErrno() { Location = Value; }
};

} // namespace isochron::runtime

#endif
