#include "ScanHelpers.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace isochron {

constexpr uint64_t LimbBits = 32, MaxLimbs = 2048;

/// Each comes after those that it calls.
constexpr std::pair<StringLiteral, StringLiteral> Helpers[] = {
    {"nest_min(",
     R"(static wide nest_min(wide a, wide b) { return a < b ? a : b; }
)"},
    {"nest_max(",
     R"(static wide nest_max(wide a, wide b) { return a > b ? a : b; }
)"},
    {"nest_floor(", R"(static wide nest_floor(wide a, wide b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}
)"},
    {"nest_ceil(",
     R"(static wide nest_ceil(wide a, wide b) { return -nest_floor(-a, b); }
)"},
    {"nest_floor_root(",
     R"(/* The first or second root of a x^2 + b x + c, by Newton's method. */
static wide nest_floor_root(int second, wide a, wide b, wide c) {
  wide square = b * b - 4 * a * c, s = square;
  while (s > 0 && square / s < s)
    s = (s + square / s) / 2;
  s = second ? s : -s - (s * s != square);
  return a > 0 ? nest_floor(s - b, 2 * a) : nest_floor(s + b, -2 * a);
}
)"},
    {"nest_ceil_root(",
     R"(static wide nest_ceil_root(int second, wide a, wide b, wide c) {
  return -nest_floor_root(!second, a, -b, c);
}
)"},
    {"nest_sturm(", R"(typedef struct { unsigned limb[nest_limbs]; } nest_int;
typedef struct { int size; nest_int of[nest_degree + 1]; } nest_poly;
static nest_int nest_from(wide v) {
  nest_int r;
  for (int i = 0; i < nest_limbs; i++, v >>= 32)
    r.limb[i] = (unsigned)v;
  return r;
}
static int nest_sign(nest_int a) {
  for (int i = 0; i < nest_limbs; i++)
    if (a.limb[i])
      return a.limb[nest_limbs - 1] >> 31 ? -1 : 1;
  return 0;
}
static nest_int nest_muladd(nest_int a, nest_int b, nest_int sum) {
  for (int i = 0; i < nest_limbs; i++) {
    unsigned long long carry = 0;
    for (int j = 0; a.limb[i] && i + j < nest_limbs; j++, carry >>= 32) {
      carry += (unsigned long long)a.limb[i] * b.limb[j] + sum.limb[i + j];
      sum.limb[i + j] = (unsigned)carry;
    }
  }
  return sum;
}
static nest_int nest_times(wide a, nest_int b) {
  return nest_muladd(nest_from(a), b, nest_from(0));
}
/* A positive multiple of minus the remainder. */
static nest_poly nest_reduce(nest_poly p, nest_poly q) {
  int sign = nest_sign(q.of[q.size - 1]);
  nest_int scale = nest_times(sign, q.of[q.size - 1]);
  for (; p.size >= q.size; p.size--) {
    nest_int factor = nest_times(-sign, p.of[p.size - 1]);
    for (int i = 0, j = q.size - p.size; i < p.size; i++, j++)
      p.of[i] = nest_muladd(scale, p.of[i],
          j < 0 ? nest_from(0) : nest_muladd(factor, q.of[j], nest_from(0)));
  }
  while (p.size && !nest_sign(p.of[p.size - 1]))
    p.size--;
  for (int i = 0; i < p.size; i++)
    p.of[i] = nest_times(-1, p.of[i]);
  return p;
}
/* The sign just above x, doubled if x is a root. */
static int nest_sign_after(nest_poly p, wide x) {
  for (int order = 0;; order++) {
    for (int i = p.size - 1; i > order; i--)
      p.of[i - 1] = nest_muladd(nest_from(x), p.of[i], p.of[i - 1]);
    if (nest_sign(p.of[order]))
      return nest_sign(p.of[order]) * (order ? 2 : 1);
  }
}
/* The distinct roots up to x, by Sturm's theorem. */
static int nest_count(const nest_poly *chain, wide x) {
  int count = 0;
  for (const nest_poly *p = chain, *q = p + 1; q->size; p++, q++) {
    int leads = nest_sign(p->of[p->size - 1]) * nest_sign(q->of[q->size - 1]);
    count += (leads < 0) != (p->size - q->size) % 2;
    count -= nest_sign_after(*p, x) * nest_sign_after(*q, x) < 0;
  }
  return count;
}
/* The real root of this index, rounded; the leading coefficient is first. */
static wide nest_sturm(int up, int index, int degree, const wide *of) {
  nest_poly chain[nest_degree + 2];
  chain[0].size = degree + 1;
  chain[1].size = degree;
  for (int i = 0; i <= degree; i++) {
    chain[0].of[i] = nest_from(of[degree - i]);
    if (i)
      chain[1].of[i - 1] = nest_times(i, chain[0].of[i]);
  }
  for (nest_poly *p = chain + 1; p->size; p++)
    p[1] = nest_reduce(p[-1], *p);
  wide low = -((wide)1 << 32), high = -low;
  while (high - low > 1) {
    wide middle = low + (high - low) / 2;
    *(nest_count(chain, middle) > index ? &high : &low) = middle;
  }
  int is_root = nest_sign_after(chain[0], high) % 2 == 0;
  return up || (is_root && nest_count(chain, high) == index + 1) ? high : low;
}
)"}};

/// What the values of a Sturm chain need. Each remainder has the bits of the
/// dividend, and twice those of the divisor.
static uint64_t countLimbs(unsigned Bits, unsigned Degree) {
  uint64_t Before = Bits, Last = Bits + Degree;
  for (unsigned Step = 1; Step < Degree && Last < LimbBits * MaxLimbs; ++Step)
    Before = std::exchange(Last, Before + 2 * Last + 2);
  return Last / LimbBits + 2 * Degree + 2;
}

Expected<std::string> addScanHelpers(std::string Text, unsigned Bits,
                                     unsigned Degree) {
  for (auto [Call, Definition] : reverse(Helpers))
    if (StringRef(Text).contains(Call))
      Text.insert(0, Definition.str());
  if (Degree > 2) {
    uint64_t Limbs = countLimbs(Bits, Degree);
    if (Limbs > MaxLimbs)
      return refuse("a root of degree " + Twine(Degree) +
                    " needs integers that are too long for the C");
    Text.insert(0, "enum { nest_degree = " + utostr(Degree) +
                       ", nest_limbs = " + utostr(Limbs) + " };\n");
  }
  unsigned Width = StringRef(Text).contains("_root(") ? 2 * Bits + 4 : Bits + 2;
  return "/* Exact while parameters and iterators are below 2^31 in magnitude. "
         "*/\ntypedef " +
         (Width <= 128 ? "__int128" : "_BitInt(" + utostr(Width) + ")") +
         " wide;\n" + Text;
}

} // namespace isochron
