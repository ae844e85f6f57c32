// The comparison that other tests rely on fails when it should.
// RUN: %same-output %s --allow-unchanged -isochron-target=cpu,multicore \
// RUN:   -- word | FileCheck %s
// CHECK: == Isochron -isochron-target=cpu
// CHECK: == Isochron -isochron-target=multicore

// RUN: not %same-output %s -- word 2>&1 | FileCheck %s --check-prefix=IDLE
// IDLE: error: Isochron transformed no nest

// RUN: not %same-output %s --allow-unchanged -DPROCESS 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DIFFERENT
// DIFFERENT: error: Isochron changed the output: line 1 is

// RUN: not %same-output %s 2>&1 | FileCheck %s --check-prefix=SILENT
// SILENT: error: the program prints nothing to compare

// RUN: not %same-output %s -- two words 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STATUS
// STATUS: error: exit status 1

#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
#ifdef PROCESS
  printf("%d\n", (int)getpid());
#endif
  if (argc > 1)
    puts(argv[1]);
  return argc > 2;
}
