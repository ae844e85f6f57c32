#include "isochron/Nonlinear/Scanning.h"
#include "Polynomials.h"
#include "gtest/gtest.h"
#include <random>

using namespace isochron;

static ScanTree scanOf(const PolynomialModel &M) {
  Allowance Work(Plenty);
  return cantFail(scanDomains(M, Work));
}

TEST(Scanning, ParabolaInABox) {
  PolynomialModel M =
      polynomialModel("domain { S[x, y] : 1 <= x <= 7 and 1 <= y <= 9 and "
                      "(y - 4)^2 + 12 - 3x >= 0 }");
  ScanTree Tree = scanOf(M);
  EXPECT_EQ(visitsOf(Tree).size(), 50U);
  EXPECT_EQ(visitsOf(Tree), enumeratePoints(M, 9));
  ASSERT_EQ(Tree.size(), 2U);
  EXPECT_EQ(Tree[0].Body.size(), 1U);
  EXPECT_EQ(Tree[1].Body.size(), 2U);
}

TEST(Scanning, QuadraticBound) {
  PolynomialModel M = polynomialModel(
      "domain { S[t, p] : 1 <= t <= n and 1 <= p <= n - (n - t)^2 }");
  ScanTree Tree = scanOf(M);
  for (auto [N, Points] : {std::pair(4, 7U), {9, 22}, {10, 26}})
    EXPECT_EQ(visitsOf(Tree, N).size(), Points);
  for (int N = -2; N <= 12; ++N)
    EXPECT_EQ(visitsOf(Tree, N), enumeratePoints(M, 12, N)) << N;
}

TEST(Scanning, OuterLoopsEndWithTheDomain) {
  PolynomialModel M =
      polynomialModel("domain { S[x, y] : x, y >= 1 and x^3 + y^3 <= 28 }");
  EXPECT_EQ(visitsOf(scanOf(M)), enumeratePoints(M, 4));
}

TEST(Scanning, OverlappingRectangles) {
  PolynomialModel M =
      polynomialModel("context { : a <= b <= c <= d and e <= f <= g <= h }"
                      "domain { T1[x, y] : a <= x <= c and e <= y <= g;"
                      "         T2[x, y] : b <= x <= d and f <= y <= h }");
  ScanTree Tree = scanOf(M);
  EXPECT_EQ(visitsOf(Tree, {1, 3, 5, 7, 1, 3, 5, 7}).size(), 50U);
  for (const Visit &Sides : {Visit{1, 3, 5, 7, 1, 3, 5, 7},
                             {2, 2, 2, 4, -1, 0, 3, 3},
                             {0, 1, 1, 1, 4, 4, 4, 4}})
    EXPECT_EQ(visitsOf(Tree, Sides), enumeratePoints(M, 7, Sides));
}

TEST(Scanning, RefusesWhatItCannotScan) {
  Allowance Work(Plenty), Little(10);
  PolynomialModel M = polynomialModel("domain { S[x, y] : x*y >= 1 }");
  EXPECT_EQ(toString(scanDomains(M, Work).takeError()),
            "a domain is unbounded");
  EXPECT_EQ(toString(scanDomains(M, Little).takeError()),
            "the cylindrical decomposition took too many operations");
}

namespace {

constexpr int Reach = 4;

class RandomDomains {
public:
  explicit RandomDomains(unsigned Seed) : Random(Seed) {}

  /// In a box. \p Names are the parameter, if any, and the iterators.
  std::string model(llvm::StringRef Names, unsigned Degree) {
    std::string Tuple;
    for (char Name : Names.ltrim('n'))
      Tuple += (Tuple.empty() ? "" : ", ") + std::string(1, Name);
    std::string Text = Names[0] == 'n' ? "context { : -3 <= n <= 3 }" : "";
    bool IsPlane = Names.size() < 3;
    for (int S = IsPlane ? pick(0, 1) : 0; S >= 0; --S) {
      std::string Shape = comparison(Names, Degree);
      if (pick(0, IsPlane ? 1 : 3) == 0)
        Shape += (pick(0, 1) ? " or " : " and ") +
                 comparison(Names, IsPlane ? 2 : 1);
      Text += "domain { S" + std::to_string(S) + "[" + Tuple + "] : -" +
              std::to_string(Reach) + " <= " + Tuple +
              " <= " + std::to_string(Reach) + " and (" + Shape + ") }";
    }
    return Text;
  }

private:
  int pick(int Low, int High) { return Low + int(Random() % (High - Low + 1)); }

  std::string comparison(llvm::StringRef Names, unsigned Degree) {
    std::string Text = std::to_string(pick(-9, 9));
    for (int Term = pick(2, 4); Term != 0; --Term) {
      Text += " + " + std::to_string(pick(-3, 3));
      for (int Factor = Term == 1 ? int(Degree) : pick(1, int(Degree));
           Factor != 0; --Factor)
        Text += "*" + std::string(1, Names[Random() % Names.size()]);
    }
    const char *Relations[] = {" >= 0", " < 0", " <= 0", " = 0", " > 0"};
    return Text + Relations[pick(0, 4)];
  }

  std::mt19937 Random;
};

} // namespace

TEST(Scanning, RandomDomainsComeInOrderAndOnce) {
  struct Family {
    const char *Names;
    unsigned Degree, Count;
  };
  unsigned Seed = 0, Scanned = 0, Inhabited = 0;
  for (auto [Names, Degree, Count] : {Family{"x", 5, 20},
                                      {"xy", 2, 40},
                                      {"xy", 3, 20},
                                      {"nx", 3, 20},
                                      {"xyz", 2, 25},
                                      {"nxy", 2, 15}})
    for (; Count != 0; --Count) {
      std::string Text = RandomDomains(++Seed).model(Names, Degree);
      PolynomialModel M = polynomialModel(Text);
      Allowance Work(3'000'000);
      llvm::Expected<ScanTree> Tree = scanDomains(M, Work);
      if (errorToBool(Tree.takeError())) {
        EXPECT_TRUE(Work.isSpent()) << Text;
        continue;
      }
      ++Scanned;
      for (int N = M.Parameters.empty() ? 3 : -3; N <= 3; ++N) {
        Visit Parameters(M.Parameters.size(), N);
        std::vector<Visit> Points = enumeratePoints(M, Reach, Parameters);
        EXPECT_EQ(visitsOf(*Tree, Parameters), Points) << Text << " at " << N;
        Inhabited += N == 3 && !Points.empty();
      }
    }
  EXPECT_GE(Scanned, Seed * 95 / 100);
  EXPECT_GE(Inhabited, Seed * 3 / 4);
}
