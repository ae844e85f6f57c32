// The inner loops never run, so no new order may walk through all of k's range.
// RUN: %isochron-cc -O3 %s -mllvm -isochron-force -mllvm -isochron-trace -o %t
// RUN: %t 2>&1 | FileCheck %s

// CHECK: skipped sum
// CHECK: ran sum

enum { Far = 2000000000 };

__attribute__((noinline)) void sum(int last, int n, int *out, const int *in) {
  for (int j = Far; j < last; j++)
    for (int k = 0; k < n; k++)
      out[j - Far] += in[k];
}

int main(void) {
  static int out[2], in[3] = {1, 2, 3};
  sum(Far, Far, out, in);
  sum(Far + 2, 3, out, in);
  return out[1] != 6;
}
