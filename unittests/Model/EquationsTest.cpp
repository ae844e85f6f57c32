#include "isochron/Model/Equations.h"
#include "isochron/Model/Printer.h"
#include "gtest/gtest.h"

using namespace isochron;
using namespace llvm;

namespace {

/// Each equation in C, with its domain.
std::string reprint(StringRef Text) {
  Expected<EquationSystem> System = readEquations(Text, "f");
  if (!System)
    return toString(System.takeError());
  std::string Printed;
  for (auto [S, F] : zip(System->M.Statements, System->Formulas)) {
    for (const Fragment &Part : F)
      Printed += Part.Kind == Fragment::Verbatim ? Part.Text
                 : Part.Kind == Fragment::Cell
                     ? formatAccess(System->M, S, S.Accesses[Part.Ref])
                     : S.Iterators[Part.Ref];
    Printed += " on " + toString(S.Domain) + "\n";
  }
  return Printed;
}

void expectDomain(StringRef Condition, const char *Wanted) {
  Model M =
      cantFail(readEquations(("a(i, j, k) = 0 for " + Condition).str())).M;
  EXPECT_TRUE(M.Statements[0].Domain.is_equal(isl::set(
      M.Ctx.get(), std::string("[N] -> { a[i, j, k] : ") + Wanted + " }")))
      << toString(M.Statements[0].Domain);
}

TEST(Equations, RightSides) {
  EXPECT_EQ(reprint("a(i) = 2a(i - 1) + 1/2 * i - -w[N][i]"),
            "a[i] = 2.0 * a[i - 1] + 1.0 / 2.0 * (double)i - -w[N][i] on "
            "[N] -> { a[i] : 0 < i <= N }\n");
  EXPECT_EQ(
      reprint("s = x = 1 ? min(x, 2, 3) : f(y(0), .5)"),
      "s = x == 1.0 ? fmin(x, fmin(2.0, 3.0)) : f(y[0], .5) on { s[] }\n");
}

TEST(Equations, CasesShareTheDomain) {
  EXPECT_EQ(reprint("a(0, j) = 1; a(i, j) = a(i - 1, j) +\n 1 if j < i\n"
                    "domain 1 <= i, j <= 9"),
            "a[0][j] = 1.0 on { a_1[j] : 0 < j <= 9 }\n"
            "a[i][j] = a[i - 1][j] + 1.0 on "
            "{ a_2[i, j] : i <= 9 and 0 < j < i }\n");
}

TEST(Equations, CommasListOrJoin) {
  expectDomain("1 <= i <= N, 0 <= j, k <= N", "1 <= i <= N and 0 <= j, k <= N");
  expectDomain("0 <= j, k <= N, i = j", "0 <= j, k <= N and i = j");
  expectDomain("0 <= i < N, k < j <= i, k >= 0", "0 <= k < j <= i < N");
  expectDomain("i, j, k >= 0, i + j + k <= N",
               "i, j, k >= 0 and i + j + k <= N");
}

TEST(Equations, NameThePlaceAndCause) {
  const std::pair<const char *, const char *> Cases[] = {
      {"", "1:1: error: expected an equation, found the end"},
      {"a(i) + 1", "1:6: error: expected '=', found '+'"},
      {"a(i) = a(i - 1) +", "1:18: error: expected a value, found the end"},
      {"a(i) = b(i) c(i)", "1:13: error: expected an operator, found 'c'"},
      {"a(i) = b(i) ? 1", "1:16: error: expected ':'"},
      {"a(i) = a(j)", "1:10: error: 'j' is not an index"},
      {"a(i) = b(i * i)", "1:10: error: 'i * i' is not affine"},
      {"a(i) = b(i / 2)", "1:8: error: a subscript is not always one integer"},
      {"a(i) = b(i,)", "1:12: error: expected a subscript"},
      {"a(i) = a(i, i)", "1:8: error: 'a' had 1 subscripts"},
      {"a(i) = N(i)", "1:8: error: 'N' already has another meaning"},
      {"a(i) = sqrt(1, 2)", "1:8: error: 'sqrt' takes 1 arguments"},
      {"a(i) = 0 for i > 0", "1:1: error: the equation's domain is unbounded"},
      {"a(i) = 0 for 1 < i < 0", "1:1: error: the equation's domain is empty"},
      {"a(i + j) = 0", "1:1: error: the equation defines a value twice"},
      {"a(i) = 0\na(1) = 1", "2:1: error: the equation on line 1 defines"},
      {"a(j) = 0\nb(i) = 1 : 0 < i < j", "2:20: error: 'j' is an index else"},
      {"parameters N : N < N\na = 0", "1:16: error: no parameter values"}};
  for (auto [Text, Message] : Cases) {
    std::string Found = reprint(Text);
    EXPECT_EQ(Found.find(std::string("f:") + Message), 0U) << Found;
  }
}

} // namespace
