/* The speed of a square single-precision product, beside cuBLAS's if that is
   installed. One round is subtracted from many, which leaves out the copies. */
#include "kernel.h"
#include <dlfcn.h>

enum { Rounds = 10 };

NOINLINE void multiply(int Times, int N, float A[N][N], float B[N][N],
                       float C[N][N]) {
  for (int Round = 0; Round < Times; ++Round)
    for (int I = 0; I < N; ++I)
      for (int J = 0; J < N; ++J)
        for (int K = 0; K < N; ++K)
          C[I][J] += A[I][K] * B[K][J];
}

K_HELPER double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return (double)Time.tv_sec + 1e-9 * (double)Time.tv_nsec;
}

/* Seconds a round; negative if a row of the result is wrong. */
K_HELPER double timeIsochron(int N, void *A, void *B) {
  void *C = k_alloc((size_t)N * N, sizeof(float));
  multiply(1, N, A, B, C);
  const float *Row = (float *)A + (size_t)(N - 1) * N;
  for (int J = 0; J < N; ++J) {
    float Sum = 0;
    for (int K = 0; K < N; ++K)
      Sum += Row[K] * ((float *)B)[(size_t)K * N + J];
    if (Sum != ((float *)C)[(size_t)(N - 1) * N + J])
      return -1;
  }
  double Start = now();
  multiply(1, N, A, B, C);
  double Middle = now();
  multiply(1 + Rounds, N, A, B, C);
  double Extra = now() - Middle - (Middle - Start);
  return Extra > 0 ? Extra / Rounds : 0;
}

/* Whether a function that returns a status exists and succeeds. */
#define SUCCEEDS(Library, Name, Parameters, ...)                               \
  (dlsym(Library, Name) &&                                                     \
   ((int(*) Parameters)dlsym(Library, Name))(__VA_ARGS__) == 0)

/* Seconds a round, in cuBLAS's default mode, which for floats uses no tensor
   cores; negative if it cannot run. */
K_HELPER double timeCublas(int N, void *A, void *B) {
  void *Blas = dlopen("libcublas.so.13", RTLD_NOW);
  Blas = Blas ? Blas : dlopen("libcublas.so.12", RTLD_NOW);
  void *Driver = dlopen("libcuda.so.1", RTLD_NOW), *Handle = 0;
  if (!Blas || !Driver ||
      !SUCCEEDS(Blas, "cublasCreate_v2", (void **), &Handle))
    return -1;
  size_t Bytes = (size_t)N * N * sizeof(float);
  void *Device[3];
  for (int Which = 0; Which < 3; ++Which)
    if (!SUCCEEDS(Driver, "cuMemAlloc_v2", (void **, size_t), &Device[Which],
                  Bytes) ||
        !SUCCEEDS(Driver, "cuMemcpyHtoD_v2", (void *, void *, size_t),
                  Device[Which], Which ? B : A, Bytes))
      return -1;
  float One = 1;
  double Start = 0;
  for (int Round = 0; Round <= Rounds; ++Round) {
    if (!SUCCEEDS(Blas, "cublasSgemm_v2",
                  (void *, int, int, int, int, int, float *, void *, int,
                   void *, int, float *, void *, int),
                  Handle, 0, 0, N, N, N, &One, Device[1], N, Device[0], N, &One,
                  Device[2], N) ||
        !SUCCEEDS(Driver, "cuCtxSynchronize", (void)))
      return -1;
    Start = Round ? Start : now();
  }
  return (now() - Start) / Rounds;
}

int main(int Count, char **Words) {
  k_init(Count, Words);
  int N = k_size(4096, 32);
  void *A = k_floats((size_t)N * N, -1, 1), *B = k_floats((size_t)N * N, -1, 1);
  double Work = 2e-9 * N * N * N, Ours = timeIsochron(N, A, B);
  if (Ours < 0) {
    puts("product: FAILED: the output differs");
    return 1;
  }
  printf("product of order %d: %.1f GFLOP/s\n", N, Work / Ours);
  const char *Device = getenv("ISOCHRON_DEVICE");
  double Theirs = Device && !strcmp(Device, "cuda") ? timeCublas(N, A, B) : -1;
  if (Theirs < 0)
    puts("cuBLAS did not run");
  else
    printf("cuBLAS: %.1f GFLOP/s, of which we reach %.0f%%\n", Work / Theirs,
           100 * Theirs / Ours);
}
