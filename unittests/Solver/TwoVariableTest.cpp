#include "isochron/Solver/TwoVariable.h"
#include "RandomSystems.h"
#include "gtest/gtest.h"

using namespace isochron;
using namespace isochron::test;

namespace {

struct Sample {
  Polyhedron P;
  TwoVariableSystem System;
};

Sample drawSample(Random &Draw, unsigned Size, unsigned Rows, int64_t Largest) {
  Sample S{{Size}, TwoVariableSystem(Size)};
  while (S.P.Inequalities.size() != Rows) {
    unsigned X = Draw.below(Size), Y = Draw.below(Size);
    int64_t A = Draw.between(-Largest, Largest);
    int64_t B = X == Y ? 0 : Draw.between(-Largest, Largest);
    if (A == 0)
      continue;
    IntVector &Row = S.P.Inequalities.emplace_back(1 + Size);
    Row[0] = Draw.between(-Largest, 2 * Largest);
    Row[1 + X] += A;
    Row[1 + Y] += B;
    S.System.add({X, Y, A, B, Row[0]});
  }
  return S;
}

/// Whether \p Point meets the inequalities on the first two variables.
bool meets(const TwoVariableSystem &System, const IntVector &Point) {
  return !System.isContradictory() &&
         llvm::none_of(System.inequalities(), [&](const auto &I) {
           return I.Y < 2 && I.A * Point[I.X] + I.B * Point[I.Y] + I.C < 0;
         });
}

TEST(TwoVariable, Shapes) {
  TwoVariableSystem System(2);
  System.add({0, 0, 3, 0, 1});
  EXPECT_EQ(System.shape(), Shape::Interval);
  System.add({1, 0, 2, -2, 1});
  EXPECT_EQ(System.shape(), Shape::Difference);
  System.add({0, 1, -1, -1, 5});
  EXPECT_EQ(System.shape(), Shape::Octagon);
  System.add({0, 1, 2, 1, 0});
  EXPECT_EQ(System.shape(), Shape::Tvpi);
}

TEST(TwoVariable, HochbaumNaorAgreesWithSimplex) {
  Random Draw(1);
  unsigned Feasible = 0;
  for (unsigned Trial = 0; Trial != 1000; ++Trial) {
    unsigned Size = 2 + Trial % 4;
    auto [P, System] = drawSample(Draw, Size, 3 * Size, 5);
    Solution S = System.solveRational();
    ASSERT_EQ(S.Status, toProgram(P, true).solveRational().Status) << Trial;
    if (!S)
      continue;
    ++Feasible;
    EXPECT_TRUE(contains(P, S.Numerators, S.Denominator));
  }
  EXPECT_GT(Feasible, 200U);
  EXPECT_LT(Feasible, 800U);
}

TEST(TwoVariable, OctagonsAgreeWithEnumeration) {
  Random Draw(2);
  unsigned OnlyRational = 0;
  for (int Trial = 0; Trial != 1500; ++Trial) {
    auto [P, System] = drawSample(Draw, 3, 9, 1);
    if (Trial % 2 == 0) {
      // Two equalities, which may leave only halves.
      for (int64_t B : {1, -1}) {
        IntVector Row{Draw.between(-1, 1), 1, B, 0};
        for (const IntVector &Side : {Row, negated(Row)}) {
          P.Inequalities.push_back(Side);
          System.add({0, 1, Side[1], Side[2], Side[0]});
        }
      }
    }
    Solution S = System.solveOctagon();
    if (S) {
      ASSERT_TRUE(contains(P, S.Numerators)) << Trial;
    } else if (toProgram(P, true).solveRational()) {
      ASSERT_TRUE(pointsOf(P, -6, 6).empty()) << Trial;
      ++OnlyRational;
    }
  }
  EXPECT_GT(OnlyRational, 0U);
}

TEST(TwoVariable, ProjectionAndClosureAreExact) {
  Random Draw(3);
  for (int Trial = 0; Trial != 60; ++Trial) {
    auto [P, System] = drawSample(Draw, 4, 7, Trial % 2 == 0 ? 1 : 3);
    TwoVariableSystem Projected = System, Closed = System;
    Projected.eliminate(2);
    Projected.eliminate(3);
    Closed.close();
    EXPECT_LE(Closed.shape(), System.shape());
    for (const IntVector &Point : pointsOf({2}, -2, 2)) {
      Polyhedron Fibre = P;
      for (IntVector &Row : Fibre.Inequalities) {
        Row[0] += Row[1] * Point[0] + Row[2] * Point[1];
        Row[1] = Row[2] = 0;
      }
      auto Exists = static_cast<bool>(toProgram(Fibre, true).solveRational());
      EXPECT_EQ(meets(Projected, Point), Exists);
      EXPECT_EQ(meets(Closed, Point), Exists);
    }
  }
}

} // namespace
