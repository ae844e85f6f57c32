// Even under force, these nests compile as they do without the plugin.
// RUN: %clang -O3 -g -c %s -o %t.plain.o
// RUN: %isochron-cc -O3 -g -c %s -o %t.o -mllvm -isochron-force \
// RUN:   -Rpass=isochron -Rpass-missed=isochron -Xclang -verify
// RUN: %isochron-cc -O3 -g -c %s -o %t.o -mllvm -isochron-force
// RUN: cmp %t.plain.o %t.o

#define NEST(pragma, statement)                                                \
  for (int j = 0; j < n; j++) {                                                \
    _Pragma(pragma) for (int i = 0; i < n; i++) statement;                     \
  }

void shared(int n, _Atomic int a[n][n], volatile int b[n][n], int c[n][n]) {
  NEST("", a[i][j] += 1);      // expected-remark {{volatile or atomic}}
  NEST("", c[i][j] = a[i][j]); // expected-remark {{volatile or atomic}}
  NEST("", c[i][j] = b[i][j]); // expected-remark {{volatile or atomic}}
  // expected-remark@+1 {{volatile or atomic}}
  NEST("", (c[i][j]++, __atomic_thread_fence(__ATOMIC_SEQ_CST)));
  // expected-remark@+1 {{inline assembly}}
  NEST("", c[i][j] += ({
             __asm__ volatile("" ::: "memory");
             1;
           }));
}

void pragmas(int n, int a[n][n]) {
  // expected-remark@+1 {{turned off}}
  NEST("clang loop vectorize(disable)", a[i][j]++);
  // expected-remark@+1 {{turned off}}
  NEST("clang loop vectorize_width(1)", a[i][j]++);
}

__attribute__((optnone)) void marked(int n, int a[n][n]) {
  NEST("", a[i][j]++); // expected-remark {{optnone}}
}

#pragma clang optimize off
void inRange(int n, int a[n][n]) {
  NEST("", a[i][j]++); // expected-remark {{optnone}}
}
