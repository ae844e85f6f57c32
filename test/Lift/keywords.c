// isl's parser reserves these names in any case of letters.
// RUN: %clang-isochron -O3 -g -c %s -o %t -Rpass=isochron 2>&1 | FileCheck %s

void product(int Max, int MOD, double a[MOD][MOD], double b[MOD][MOD]) {
  // CHECK: :[[@LINE+1]]:3: remark: transformed the loop nest
  for (int i = 0; i < Max; i++)
    for (int j = 0; j < MOD; j++)
      for (int k = 0; k < MOD; k++)
        a[i][j] += b[i][k] * b[k][j];
}
