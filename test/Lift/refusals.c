// A nest that cannot be modelled gets one remark with the cause, and costs
// nothing to the nests inside it.
// RUN: %isochron-cc -O3 -g -mllvm -isochron-force -Rpass=isochron \
// RUN:   -Rpass-missed=isochron -fno-caret-diagnostics -c %s -o %t 2> %t.remarks
// RUN: FileCheck %s < %t.remarks

void report(int);

void calls(int n, double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} outer loop unchanged: it calls 'report'
  for (int t = 0; t < n; t++) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} transformed
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[j * n + i] += t;
    report(t);
  }
}

void histogram(int n, const int *image, int *bins) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} writes 'bins' depends on data{{.*}}(line [[@LINE+3]])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      bins[image[i * n + j]]++;
}

void sparse(int n, const int *start, const double *v, double *y) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} number of iterations of a loop depends on data
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++)
      y[i] += v[k];
}

void device(int n, volatile int *port) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} volatile
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      port[j] = i;
}

void unbounded(int n, const double *where, const double *table, double *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} 'table' depends on data{{.*}} restrict
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = table[(int)where[j]];
}

void maybeRow(int n, const double *a, double **rows) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} data decides which row of 'rows'
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (a[j] > i)
        rows[j][i] = 1;
}

void wide(__int128 n, double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} wider than 64 bits
  for (__int128 i = 0; i < n; i++)
    for (int j = 0; j < 99; j++)
      a[j] += 1;
}
