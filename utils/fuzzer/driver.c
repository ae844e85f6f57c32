/* Data, guard pages and hashing for generated programs. */
#include "driver.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MostArrays = 256, MostThreads = 7, CpuSeconds = 20, Seconds = 200 };

static struct Array {
  const char *Name;
  void *Data;
  size_t Count, Width;
  int IsFloat;
} Watched[MostArrays];
static int NumWatched;
static uint64_t State;

/* Missing unless the program has threads. */
__attribute__((weak)) void omp_set_num_threads(int); // NOLINT

static int nextRandom(void) {
  State = State * 6364136223846793005U + 1442695040888963407U;
  return (int)(State >> 44);
}

void watch(void *Data, const char *Name, size_t Count, size_t Width,
           int IsFloat) {
  if (NumWatched == MostArrays)
    abort();
  Watched[NumWatched++] = (struct Array){Name, Data, Count, Width, IsFloat};
  for (size_t I = 0; I < Count; I++) {
    int Random = nextRandom();
    if (IsFloat && Width == 4)
      ((float *)Data)[I] = (float)Random / 524287 - 1;
    else if (IsFloat)
      ((double *)Data)[I] = (double)Random / 524287 - 1;
    else
      for (size_t Byte = 0; Byte < Width; Byte++)
        ((char *)Data)[I * Width + Byte] =
            (char)((long long)(Random % 200 - 60) >> 8 * Byte);
  }
}

static void *allocateGuarded(size_t Bytes) {
  const size_t Page = 65536, Rounded = (Bytes + Page - 1) / Page * Page;
  char *Start = mmap(0, Rounded + 2 * Page, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Start == MAP_FAILED ||
      mprotect(Start + Page, Rounded, PROT_READ | PROT_WRITE))
    abort();
  return Start + Page + (nextRandom() % 4 ? Rounded - Bytes : 0);
}

void *tableOfRows(void *Data, size_t Rows, size_t RowBytes) {
  void **Pointers = (void **)allocateGuarded(Rows * sizeof *Pointers);
  int Style = nextRandom() % 8;
  for (size_t Row = 0; Row < Rows; Row++) {
    size_t Place = Style < 4 ? Row : nextRandom() % (Row + 1);
    Pointers[Row] = Pointers[Place];
    Pointers[Place] = (char *)Data + Row * RowBytes;
  }
  if (Style == 0) {
    void *Repeated = Pointers[nextRandom() % Rows];
    Pointers[nextRandom() % Rows] = Repeated;
  }
  return (void *)Pointers;
}

void *allocate(const char *Name, size_t Count, size_t Width, int IsFloat) {
  void *Data = allocateGuarded(Count * Width);
  watch(Data, Name, Count, Width, IsFloat);
  return Data;
}

/* All NaNs hash alike: LLVM leaves their signs and payloads open. */
static uint64_t hashElement(const struct Array *A, size_t I) {
  if (A->IsFloat) {
    double Value =
        A->Width == 4 ? ((float *)A->Data)[I] : ((double *)A->Data)[I];
    uint64_t Bits = 0;
    memcpy(&Bits, &Value, sizeof Bits);
    return isnan(Value) ? 1 : Bits;
  }
  uint64_t Bits = 0;
  for (size_t Byte = 0; Byte < A->Width; Byte++)
    Bits = Bits << 8 | ((uint8_t *)A->Data)[I * A->Width + Byte];
  return Bits;
}

static void prepareCall(void) {
  int Threads = 1 + nextRandom() % MostThreads;
  if (omp_set_num_threads)
    omp_set_num_threads(Threads);
  NumWatched = 0;
  errno = 0;
}

void showResults(void) {
  printf("errno %d\n", errno);
  for (const struct Array *A = Watched; A < Watched + NumWatched; A++) {
    uint64_t Hash = 0;
    for (size_t I = 0; I < A->Count; I++) {
      Hash = (Hash ^ hashElement(A, I)) * 0x9e3779b97f4a7c15U;
      Hash ^= Hash >> 32;
    }
    printf("%s %016llx\n", A->Name, (unsigned long long)Hash);
  }
  prepareCall();
}

void runApart(int Seed, void (*Run)(void)) {
  printf("case %d\n", Seed);
  fflush(stdout);
  pid_t Child = fork();
  if (Child == 0) {
    setrlimit(RLIMIT_CPU, &(struct rlimit){CpuSeconds, CpuSeconds + 1});
    alarm(Seconds);
    setenv("ISOCHRON_DEVICE", "emulator", 0);
    setenv("ISOCHRON_EMULATOR_ORDER", Seed % 2 ? "reversed" : "forward", 0);
    State = Seed;
    prepareCall();
    Run();
    fflush(stdout);
    _exit(0);
  }
  int Status = 0;
  if (Child < 0 || waitpid(Child, &Status, 0) < 0)
    abort();
  if (WIFSIGNALED(Status))
    printf("died: %s\n", strsignal(WTERMSIG(Status)));
  else if (WEXITSTATUS(Status))
    printf("died: exit status %d\n", WEXITSTATUS(Status));
}
