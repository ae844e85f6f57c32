// Past a limit a nest is not scanned, and the remark says which.
// RUN: %isochron-cc -O3 -mllvm -isochron-force -Rpass=isochron \
// RUN:   -Rpass-missed=isochron -c %s -o %t 2>&1 | FileCheck %s
void touch(long x, long y);

void degree(long n) {
  // CHECK: limits.c:[[@LINE+1]]:{{.*}} left the loop nest unchanged: its domain cannot be scanned: the degree of a condition is above 6
  for (long y = 0; y < n; y++)
    for (long x = 0; x < n; x++)
      if (x * x * x * x * x * x * x < y)
        touch(x, y);
}

#define NEAR(c) ((x - c) * (x - c) + y * y < r)

void polynomials(long n, long r) {
  // CHECK: limits.c:[[@LINE+1]]:{{.*}} more than 8 polynomials cut a loop
  for (long y = 0; y < n; y++)
    for (long x = 0; x < n; x++)
      touch(y, NEAR(1) || NEAR(20) || NEAR(30) || NEAR(40) || NEAR(50) ||
                   NEAR(60) || NEAR(70) || NEAR(80) || NEAR(90));
}

void versions(long n, long r, long s, long t) {
  // CHECK: limits.c:[[@LINE+1]]:{{.*}} need more than 6 versions of a loop
  for (long y = 0; y < n; y++)
    for (long x = 0; x < n; x++)
      touch(x * y < r, (x * x < s) + 2 * (x * (x + y) < t));
}

// The same small disc at each pixel: masks, with the pixels in the lanes.
void blur(int n, int r, const float *in, float *out) {
  // CHECK: limits.c:[[@LINE+1]]:{{.*}} transformed the loop nest: tiled
  for (int y = r; y < n - r; y++)
    for (int x = r; x < n - r; x++) {
      float sum = 0;
      for (int dy = -r; dy <= r; dy++)
        for (int dx = -r; dx <= r; dx++)
          if (dx * dx + dy * dy <= r * r)
            sum += in[(y + dy) * n + x + dx];
      out[y * n + x] = sum;
    }
}
