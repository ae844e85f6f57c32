// The guards on memory: each passes for ordinary arguments and fails for others.
// RUN: %run-traced
#include "Data.h"

KERNEL void transpose(int n, const double *from, double *to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i * n + j] = from[j * n + i] + 1;
}

KERNEL void padded(int n, int m, long ld, double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i * ld + j] = a[i * ld + j] * 0.5 + i;
}

KERNEL void strided(int n, int inc, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 9; k++)
      y[(long)i * inc] = y[(long)i * inc] * 0.5 + x[i + k];
}

struct Table {
  int rows, columns;
  int *cells;
};

KERNEL void fields(const struct Table *t) {
  for (int i = 0; i < t->rows; i++)
    for (int j = 0; j < t->columns; j++)
      t->cells[i * 16 + j] = 3;
}

KERNEL void gather(int n, const int *which, const double *table, double *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = table[which[i] * n + j] + 1;
}

KERNEL void residue(int n, int m, const double *table, double *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = table[i * j % m] + 1;
}

KERNEL void swapped(int steps, int n, double *now, double *next) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      next[i] = (now[i - 1] + now[i + 1]) / 2;
    double *old = now;
    now = next;
    next = old;
  }
}

KERNEL void rows(int n, double **u, double **v) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      u[i][j] = u[i - 1][j] * 0.5 + u[i][j - 1] * 0.25 + v[i][j];
}

KERNEL void cube(int m, int n, double ***u) {
  for (int i = 1; i < m; i++)
    for (int j = 1; j < n; j++)
      for (int k = 0; k < n; k++)
        u[i][j][k] += u[i - 1][j][k] * u[i][j - 1][k];
}

KERNEL void bothArms(int n, const int *a, double **u) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      if (a[i] == a[j])
        u[i][j] = u[i - 1][j - 1] + 1;
      else
        u[i][j] = u[i - 1][j] * u[i][j - 1];
}

HELPER double **table(double **to, double *first, int order) {
  for (int i = 0; i < 20; i++)
    to[i] = first + i * order % 20 * 40;
  return to;
}

int main(void) {
  // CHECK: isochron: ran transpose
  TRY(transpose(20, A, B));
  // CHECK: isochron: ran transpose
  TRY(transpose(20, A, A + 400));
  // CHECK: isochron: skipped transpose
  TRY(transpose(20, A, A + 399));

  // CHECK: isochron: ran padded
  TRY(padded(20, 30, 30, A));
  // CHECK: isochron: ran padded
  TRY(padded(20, 30, -33, A + 1000));
  // CHECK: isochron: skipped padded
  TRY(padded(20, 30, 29, A));

  // CHECK: isochron: ran strided
  TRY(strided(50, -3, A, B + 200));
  // CHECK: isochron: skipped strided
  TRY(strided(50, 0, A, B));

  struct Table t = {9, 11, I};
  // CHECK: isochron: ran fields
  TRY(fields(&t));
  // The nest overwrites its own bounds.
  struct Table *own = malloc(sizeof(int[16 * 9]));
  *own = (struct Table){9, 2, &own->rows};
  own->columns = 1;
  // CHECK: isochron: skipped fields
  fields(own);
  printf("%d\n", own->rows);

  // The subscripts in I are below 16.
  // CHECK: isochron: ran gather
  TRY(gather(30, I, A, A + 16 * 30));
  // CHECK: isochron: skipped gather
  TRY(gather(30, I, A, A + 60));

  // CHECK: isochron: ran residue
  TRY(residue(20, 17, A, A + 17));
  // CHECK: isochron: skipped residue
  TRY(residue(20, 17, A, A + 16));
  // CHECK: isochron: skipped residue
  TRY(residue(20, -17, A, A + 5));

  // CHECK: isochron: ran swapped
  TRY(swapped(7, 90, B, A));
  // CHECK: isochron: skipped swapped
  TRY(swapped(7, 90, A, A + 3));

  double *u[20], *v[20];
  // Rows in no order, between those of the other table.
  // CHECK: isochron: ran rows
  TRY(rows(20, table(u, A, 7), table(v, A + 20, 3)));
  // CHECK: isochron: skipped rows
  TRY(rows(20, table(u, A, 5), table(v, B, 1)));
  // CHECK: isochron: skipped rows
  TRY(rows(20, table(u, A, 1), table(v, A + 2, 3)));

  double **planes[] = {u, v};
  // CHECK: isochron: ran cube
  TRY(table(u, A, 7), table(v, B, 3), cube(2, 20, planes));
  // CHECK: isochron: skipped cube
  TRY(table(u, A, 7), table(v, A, 3), cube(2, 20, planes));

  // CHECK: isochron: ran bothArms
  TRY(bothArms(20, J, table(u, A, 7)));
}
