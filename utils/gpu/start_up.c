/* Runs one kernel before main, so that starting the driver is not timed. */

float StartUpCells[64];
static volatile int Count = 64;

__attribute__((constructor)) static void startUp(void) {
  for (int I = 0, N = Count; I < N; ++I)
    StartUpCells[I] += 1;
}
