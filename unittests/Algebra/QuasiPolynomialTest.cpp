#include "isochron/Algebra/QuasiPolynomial.h"
#include "gtest/gtest.h"
#include <numeric>
#include <random>

using namespace isochron;
using namespace llvm;

namespace {

const QuasiPolynomial X = QuasiPolynomial::variable();

/// The periodic number whose values are \p Numerators over \p Denominator.
QuasiPolynomial periodic(ArrayRef<int64_t> Numerators,
                         int64_t Denominator = 1) {
  std::vector<RationalPolynomial> Values;
  for (int64_t Numerator : Numerators)
    Values.emplace_back(Numerator, BigInt(Denominator));
  return QuasiPolynomial(Values);
}

TEST(QuasiPolynomial, Values) {
  QuasiPolynomial F = periodic({3, 1}, 2) * X + periodic({2, 1}, 2);
  EXPECT_TRUE(F.isEntire());
  for (auto [At, Value] : {std::pair(0, 1), {1, 1}, {2, 4}, {3, 2}, {4, 7}})
    EXPECT_EQ(int64_t(F.at(At)), Value);
  EXPECT_EQ(int64_t(F.at(-3)), -1);
  EXPECT_FALSE((periodic({1}, 2) * X).isEntire());
  EXPECT_TRUE((periodic({1}, 2) * X * (X + 1)).isEntire());
  EXPECT_EQ((periodic({1, 0}) + periodic({0, 1})).period(), 1);
}

TEST(QuasiPolynomial, Division) {
  QuasiDivision D = cantFail(divide(X * X, X * 2));
  EXPECT_TRUE(D.Quotient == periodic({1}, 2) * X - periodic({0, 1}, 2));
  EXPECT_TRUE(D.Remainder == periodic({0, 1}) * X);

  D = cantFail(divide(X + 1, periodic({0, 2})));
  EXPECT_TRUE(D.Quotient == periodic({0, 1}, 2) * (X + 1));
  EXPECT_TRUE(D.Remainder == periodic({1, 0}) * (X + 1));
}

TEST(QuasiPolynomial, Gcd) {
  EXPECT_TRUE(cantFail(extendedGcd(2, X)).Divisor == periodic({2, 1}));
  EXPECT_EQ(int64_t(cantFail(extendedGcd(X, 0)).Divisor.at(-3)), -3);
}

TEST(QuasiPolynomial, EchelonForm) {
  QuasiPolynomial Even = periodic({1, 0});
  Echelon E = cantFail(findEchelonForm({{Even * X, 1}, {0, 1}}));
  EXPECT_TRUE(E.Rows == (QuasiMatrix{{Even * X, 1}, {0, Even}}));
  EXPECT_EQ(E.Exceptions, std::set<int64_t>{0});
}

TEST(QuasiPolynomial, Limits) {
  EXPECT_EQ(toString(extendedGcd(X, 721).takeError()),
            "the cases of the parameter have a period above 720");
  QuasiPolynomial Cube = X * X * X;
  EXPECT_EQ(toString(extendedGcd(Cube * Cube * Cube, 2).takeError()),
            "the parameter has a degree above 8");
  EXPECT_EQ(toString(findEchelonForm({{X - 100'000}}).takeError()),
            "the parameter may have exceptional values beyond 65536");
}

TEST(QuasiPolynomial, GcdAgreesAtEveryValue) {
  std::mt19937 Random(7);
  auto Draw = [&] {
    QuasiPolynomial P;
    for (unsigned Degree = Random() % 3 + 1; Degree-- > 0;)
      P = P * X + (static_cast<int64_t>(Random() % 5) - 2);
    return P;
  };
  for (int Trial = 0; Trial < 100; ++Trial) {
    QuasiPolynomial A = Draw(), B = Draw();
    QuasiGcd G = cantFail(extendedGcd(A, B));
    EXPECT_TRUE(G.First.isEntire() && G.Second.isEntire());
    EXPECT_TRUE(G.First * A + G.Second * B == G.Divisor);
    for (int64_t At = -50; At <= 50; ++At)
      ASSERT_EQ(std::abs(int64_t(G.Divisor.at(At))),
                std::gcd(int64_t(A.at(At)), int64_t(B.at(At))))
          << "trial " << Trial << " at " << At;
  }
}

} // namespace
