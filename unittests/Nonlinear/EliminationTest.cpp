#include "Polynomials.h"
#include "isochron/Nonlinear/ParametricSchedule.h"
#include "gtest/gtest.h"
#include <random>

using namespace isochron;

template <typename Result>
static const Result &caseOf(const std::vector<Case<Result>> &Cases,
                            llvm::ArrayRef<BigInt> Parameters) {
  auto Holds = [&](const auto &C) { return C.Condition.holdsAt(Parameters); };
  EXPECT_EQ(llvm::count_if(Cases, Holds), 1);
  return llvm::find_if(Cases, Holds)->Value;
}

static BigInt timeOf(const FloorQuotient &Time, const Visit &Point) {
  std::vector<BigInt> Values(Point.begin(), Point.end());
  return floorDiv(evaluate(Time.Numerator, Values),
                  evaluate(Time.Denominator, Values));
}

TEST(ParametricSchedule, RunTimeLagRisesByOne) {
  Allowance Work(Plenty);
  auto Cases = cantFail(findParametricSchedule(
      polynomialModel("dependence { S[i] -> S[i + n] } domain { S[i] }"),
      Work));
  EXPECT_EQ(Cases.size(), 3U);
  for (int N = -5; N <= 5; ++N) {
    FloorQuotient Time = caseOf(Cases, BigInt(N)).value_or(FloorQuotient());
    for (int I = -7; I <= 7; ++I)
      EXPECT_EQ(timeOf(Time, {N, I + N}) - timeOf(Time, {N, I}), N != 0);
  }
  EXPECT_EQ(timeOf(caseOf(Cases, BigInt(3)).value_or(FloorQuotient()), {3, -2}),
            -1);
}

TEST(ParametricSchedule, Wavefront) {
  Allowance Work(Plenty);
  PolynomialModel M = polynomialModel(
      "domain { S[i, j] : 1 <= i <= n and 1 <= j <= n - i }"
      "dependence { S[i, j] -> S[i + 1, j]; S[i, j] -> S[i, j + 1] }");
  auto Cases = cantFail(findParametricSchedule(M, Work));
  FloorQuotient Time = caseOf(Cases, BigInt(5)).value_or(FloorQuotient());
  EXPECT_EQ(Time.Numerator, polynomial("y + z"));
  EXPECT_EQ(Time.Denominator, 1);
  std::vector<Visit> Visits =
      visitsOf(cantFail(scanByRows(M, {}, Time, Work)), 5);
  ASSERT_EQ(Visits.size(), 10U);
  EXPECT_EQ(Visits.back()[0] - Visits.front()[0] + 1, 4);
}

TEST(ParametricSchedule, NoneWhereDependencesOppose) {
  Allowance Work(Plenty);
  PolynomialModel M = polynomialModel(
      "domain { S[i] } dependence { S[i] -> S[i + p]; S[i] -> S[i + q] }");
  auto Cases = cantFail(findParametricSchedule(M, Work));
  for (int P = -3; P <= 3; ++P)
    for (int Q = -3; Q <= 3; ++Q)
      EXPECT_EQ(caseOf(Cases, {BigInt(P), BigInt(Q)}).has_value(), P * Q >= 0);
  FloorQuotient TooSlow{polynomial("z"), polynomial("x + 1")};
  EXPECT_EQ(toString(checkRow(M, formula("x >= 1"), TooSlow, 1, Work)),
            "dependence 1 may go backwards in i");
}

/// x is the parameter, and y and z are the unknowns.
static ParametricSystem randomSystem(std::mt19937 &Random) {
  ParametricSystem System{1, 2};
  for (const char *Side : {"3 - y", "3 + y", "3 - z", "3 + z"})
    System.Inequalities.push_back(polynomial(Side));
  for (unsigned Count = 0; Count < 2; ++Count) {
    ExactPolynomial &P = System.Inequalities.emplace_back();
    for (const char *Term : {"1", "x", "y", "x*y", "z", "x^2*z"})
      P += polynomial(Term) * (int(Random() % 5) - 2);
  }
  return System;
}

TEST(FourierMotzkin, AgreesWithEnumeration) {
  std::mt19937 Random(1);
  for (unsigned Round = 0; Round < 12; ++Round) {
    ParametricSystem System = randomSystem(Random);
    PolynomialModel M{{"x"}, {}, {{"S", {"y", "z"}}}};
    for (const ExactPolynomial &P : System.Inequalities)
      M.Statements[0].Domain.Parts.push_back(SignFormula::nonNegative(P));
    Allowance Work(Plenty);
    ScanTree Tree = cantFail(scanByElimination(System, {}, Work));
    for (int X = -4; X <= 4; ++X)
      EXPECT_EQ(visitsOf(Tree, X), enumeratePoints(M, 3, X)) << Round;
  }
}

/// The least vertex, by trying each crossing of two sides.
static std::optional<std::pair<double, double>>
leastVertex(const ParametricSystem &System, int X) {
  std::vector<std::array<double, 3>> Sides = {{1, 0, 0}, {0, 1, 0}};
  for (const ExactPolynomial &P : System.Inequalities) {
    std::vector<ExactPolynomial> Row = System.rowOf(P);
    for (auto [Entry, Factor] : llvm::zip(Sides.emplace_back(), Row))
      Entry = double(int64_t(evaluate(Factor, BigInt(X))));
  }
  std::optional<std::pair<double, double>> Least;
  for (const auto &A : Sides)
    for (const auto &B : Sides) {
      double Scale = A[0] * B[1] - A[1] * B[0], Y = A[1] * B[2] - A[2] * B[1],
             Z = A[2] * B[0] - A[0] * B[2];
      if (Scale > 0 && llvm::all_of(Sides, [&](const auto &C) {
            return C[0] * Y + C[1] * Z + C[2] * Scale >= 0;
          }))
        Least =
            std::min(Least.value_or(std::pair(9, 9)), {Y / Scale, Z / Scale});
    }
  return Least;
}

TEST(ParametricSimplex, FindsTheLeastVertex) {
  std::mt19937 Random(2);
  for (unsigned Round = 0; Round < 30; ++Round) {
    ParametricSystem System = randomSystem(Random);
    Allowance Work(Plenty);
    auto Cases = cantFail(splitIntoCases({}, Work, [&](SignOracle &Signs) {
      return findLeastSolution(System, Signs);
    }));
    for (int X = -6; X <= 6; ++X) {
      auto At = [&](const ExactPolynomial &P) {
        return double(int64_t(evaluate(P, BigInt(X))));
      };
      std::optional<std::pair<double, double>> Found;
      if (const auto &Least = caseOf(Cases, BigInt(X)))
        Found = {At(Least->Numerators[0]) / At(Least->Denominator),
                 At(Least->Numerators[1]) / At(Least->Denominator)};
      EXPECT_EQ(Found, leastVertex(System, X)) << Round << " at " << X;
    }
  }
}
