// LLVM's vectoriser merges these stores, which share their memory traffic.
// RUN: %clang-isochron -O3 --target=x86_64-linux-gnu -march=znver4 -c %s -o %t.o \
// RUN:   -Rpass=isochron -Rpass-missed=isochron -Xclang -verify

typedef unsigned char Byte;

void interleave(int h, int w, Byte **out, Byte **r, Byte **g, Byte **b) {
  // expected-remark@+1 {{left the loop nest unchanged: no order}}
  for (int y = 0; y < h; y++) {
    Byte *pixel = out[y], *red = r[y], *green = g[y], *blue = b[y];
    for (int x = 0; x < w; x++, pixel += 3) {
      pixel[0] = red[x];
      pixel[1] = green[x];
      pixel[2] = blue[x];
    }
  }
}
