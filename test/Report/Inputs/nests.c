void observe(void);

void product(int m, int n, int p, float scale, const float *a, const float *b,
             float *c, int ldc) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) /* <script>alert(1)</script> <b> &amp; */
      for (int k = 0; k < p; k++)
        c[i * ldc + j] -= a[i * p + k] / scale * b[k * n + j];
}

void sweep(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = 0.1 * (a[i - 1][j] + a[i][j - 1]);
}

void refused(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      observe();
}
