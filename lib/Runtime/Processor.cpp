#include "isochron/Runtime/Processor.h"
#include "isochron/Runtime/System.h"

#ifdef __x86_64__

namespace isochron::runtime {

namespace {

struct Leaf {
  unsigned Eax, Ebx, Ecx, Edx;
};

} // namespace

static Leaf readLeaf(unsigned Number) {
  Leaf L;
  __asm__ volatile("cpuid"
                   : "=a"(L.Eax), "=b"(L.Ebx), "=c"(L.Ecx), "=d"(L.Edx)
                   : "a"(Number), "c"(0));
  return L;
}

/// The registers that the system saves. Traps unless OSXSAVE is set.
static unsigned readSavedState() {
  unsigned Low, High;
  __asm__ volatile("xgetbv" : "=a"(Low), "=d"(High) : "c"(0));
  return Low;
}

template <unsigned... Bits> static bool hasAll(unsigned Word) {
  constexpr unsigned Mask = ((1U << Bits) | ...);
  return (Word & Mask) == Mask;
}

static Int detectLevel() {
  enum : unsigned char { Sse3, Ssse3 = 9, Fma = 12, Cx16, Sse41 = 19, Sse42 };
  enum : unsigned char { Movbe = 22, Popcnt, Xsave = 26, OsXsave, Avx, F16c };
  if (readLeaf(0).Eax < 7 ||
      !hasAll<Sse3, Ssse3, Fma, Cx16, Sse41, Sse42, Movbe, Popcnt, Xsave,
              OsXsave, Avx, F16c>(readLeaf(1).Ecx))
    return BaselineLevel;

  enum : unsigned char { Lahf, Lzcnt = 5 };
  enum : unsigned char { Bmi = 3, Avx2 = 5, Bmi2 = 8 };
  enum : unsigned char { Xmm = 1, Ymm, Masks = 5, ZmmHalves, HighZmm };
  unsigned Features = readLeaf(7).Ebx, Saved = readSavedState();
  if (!hasAll<Lahf, Lzcnt>(readLeaf(0x80000001).Ecx) ||
      !hasAll<Bmi, Avx2, Bmi2>(Features) || !hasAll<Xmm, Ymm>(Saved))
    return BaselineLevel;

  enum : unsigned char { Foundation = 16, Dq, Cd = 28, Bw = 30, Vl };
  return hasAll<Foundation, Dq, Cd, Bw, Vl>(Features) &&
                 hasAll<Masks, ZmmHalves, HighZmm>(Saved)
             ? Avx512Level
             : Avx2Level;
}

static Int allowedLevel() {
  const char *Name = getenv("ISOCHRON_MAX_LEVEL");
  if (!Name || !*Name || !strcmp(Name, "x86-64-v4"))
    return Avx512Level;
  if (!strcmp(Name, "x86-64-v3"))
    return Avx2Level;
  if (!strcmp(Name, "baseline"))
    return BaselineLevel;
  SavedErrno Errno;
  fputs("isochron: ignoring ISOCHRON_MAX_LEVEL; the choices are baseline, "
        "x86-64-v3, x86-64-v4\n",
        stderr);
  return Avx512Level;
}

Int isochron_processor_level() {
  // Threads that race to fill it store the same value.
  static Int Known = 0;
  Int Level = __atomic_load_n(&Known, __ATOMIC_RELAXED);
  if (!Level) {
    Int Detected = detectLevel(), Allowed = allowedLevel();
    Level = Detected < Allowed ? Detected : Allowed;
    __atomic_store_n(&Known, Level, __ATOMIC_RELAXED);
  }
  return Level;
}

} // namespace isochron::runtime

#endif
