// A plain single-threaded program that runs a loop nest, forks, and runs the
// nest again in the child.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore -isochron-force

#include "../Inputs/data.h"
#include <sys/wait.h>
#include <unistd.h>

unsigned A[256][256], B[256][256];
NOINLINE void kernel(void) {
  for (int i = 0; i < 256; i++)
    for (int j = 0; j < 256; j++)
      A[i][j] += B[j][i];
}
int main(void) {
  FILL(unsigned, B, 100);
  kernel();
  pid_t child = fork();
  if (child == 0) {
    alarm(1);
    kernel();
    SHOW(A);
    return 0;
  }
  int status = -1;
  waitpid(child, &status, 0);
  printf("child status %d\n", status);
}
