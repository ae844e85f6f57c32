#include "Polynomials.h"
#include "isochron/Algebra/Decomposition.h"
#include "isochron/Algebra/RealRoots.h"
#include "isochron/Algebra/Resultant.h"
#include "gtest/gtest.h"

using namespace isochron;

TEST(ExactPolynomial, ReadsAndPrints) {
  EXPECT_EQ(format(polynomial("2(x - y)^2 - -3x*y - 1"), {"x", "y"}),
            "2*y*y - x*y + 2*x*x - 1");
  EXPECT_EQ(polynomial("-x^2"), -polynomial("x*x"));
  EXPECT_EQ(format(formula("not (0 <= x < y)"), {"x", "y"}),
            "x <= -1 || y - x <= 0");
}

TEST(Resultant, EliminatesAVariable) {
  Allowance Work(Plenty);
  EXPECT_EQ(subresultant(polynomial("x^2 + y^2 - 1"), polynomial("y - x"), 1, 0,
                         Work),
            polynomial("2x^2 - 1"));
  // Two common roots, but not three.
  ExactPolynomial A = polynomial("(y^2 - x)*(y + 1)*(y + 2)");
  ExactPolynomial B = polynomial("(y^2 - x)*(y - 5)");
  EXPECT_TRUE(subresultant(A, B, 1, 0, Work).isZero());
  EXPECT_TRUE(subresultant(A, B, 1, 1, Work).isZero());
  EXPECT_FALSE(subresultant(A, B, 1, 2, Work).isZero());
  EXPECT_EQ(commonDivisor(A * polynomial("6x"), B * polynomial("-4x^2"), Work),
            polynomial("x*(y^2 - x)"));
}

TEST(RealRoots, AreDistinctAndOrdered) {
  Allowance Work(Plenty);
  std::vector<std::pair<int64_t, int64_t>> Ends;
  for (const RealNumber &Root : RealPoint(Work).roots(
           polynomial("(x^2 - 2)^2 * (x - 1) * (x + 700)^3 * (x^2 + 1)")))
    Ends.emplace_back(Root.floor(), Root.ceil());
  EXPECT_EQ(Ends, decltype(Ends)({{-700, -700}, {-2, -1}, {1, 1}, {1, 2}}));
}

TEST(RealRoots, SettleSignsAtAlgebraicPoints) {
  Allowance Work(Plenty);
  RealPoint Point(Work);
  Point.push(Point.roots(polynomial("x^2 - 2")).back());
  Point.push(Point.roots(polynomial("y^2 - 3")).back());
  EXPECT_EQ(Point.sign(polynomial("(x + y)^4 - 10(x + y)^2 + 1")), 0);
  EXPECT_EQ(Point.sign(polynomial("1000000000x*y - 2449489742")), 1);
  EXPECT_EQ(Point.sign(polynomial("1000000000x*y - 2449489743")), -1);
  RealNumber Product = Point.roots(polynomial("z - x*y")).front();
  std::vector<RealNumber> OfSix = Point.roots(polynomial("z^2 - 6"));
  EXPECT_EQ(Point.compare(Product, OfSix[0]), 1);
  EXPECT_EQ(Point.compare(Product, OfSix[1]), 0);
}

TEST(Decomposition, CutsACircleIntoSectionsAndSectors) {
  Allowance Work(Plenty);
  Cell Plane = cantFail(decomposeSpace(formula("x^2 + y^2 <= 4"), {}, 2, Work));
  std::vector<size_t> Stacks;
  for (const Cell &C : Plane.Above)
    Stacks.push_back(C.Above.size());
  EXPECT_EQ(Stacks, std::vector<size_t>({1, 3, 5, 3, 1}));
}

TEST(Decomposition, RulesOutOnlyWhatCannotHold) {
  Allowance Work(Plenty), Little(10);
  EXPECT_FALSE(mayHold(formula("x >= 1 and y >= 1 and x*y < x"), Work));
  EXPECT_FALSE(mayHold(formula("x^2 + z^2 < 2x*z"), Work));
  EXPECT_TRUE(mayHold(formula("x^2 + z^2 <= 2x*z"), Work));
  EXPECT_TRUE(mayHold(formula("x^2 + z^2 < 2x*z"), Little));
}
