// Two strides through one table of rows span a box whose corner is past the
// table's end, so the guard must not walk it.
// RUN: %isochron-cc -O3 -c %s -o %t -mllvm -isochron-force \
// RUN:   -Rpass-missed=isochron 2>&1 | FileCheck %s
// CHECK: an irregular part of the tables

void pick(int *sums, int **rows) {
  for (int i = 0; i < 5; i += 2)
    sums[i] = rows[i][0] + rows[3 * i][0];
}
