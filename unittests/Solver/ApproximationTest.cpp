#include "isochron/Solver/Approximation.h"
#include "RandomSystems.h"
#include "gtest/gtest.h"

using namespace isochron;
using namespace isochron::test;

namespace {

bool isInMedian(const Polyhedron &P, const IntVector &Point) {
  TwoVariableSystem System = shrinkByMedian(toProgram(P));
  return !System.isContradictory() &&
         llvm::none_of(System.inequalities(), [&](const auto &I) {
           return I.A * Point[I.X] + I.B * Point[I.Y] + I.C < 0;
         });
}

bool isInPairing(const Polyhedron &P, IntVector Point, Pairing Order) {
  Point.push_back(0);
  return llvm::all_of(shrinkByPairing(toProgram(P), Order),
                      [&](const Difference &D) {
                        return Point[D.To] - Point[D.From] >= D.Least;
                      });
}

/// The multipliers m10, m11, m12 and m20 to m24 of the times of a matrix-vector
/// product, in Upadrasta and Cohen's example.
TEST(Approximation, MatrixVectorProduct) {
  Polyhedron Legal{8,
                   {},
                   {{-1, -1, 0, 0, 1, 0, 0, 0, 0},
                    {0, 0, -1, 0, 0, 1, 0, 0, 1},
                    {0, 0, 0, -1, 0, 0, 1, 0, 1},
                    {-1, 0, 0, 0, 0, 0, 0, 1, -1}}};
  IntVector Straight{0, 0, 0, 1, 0, 0, 1, 0}, Skewed{0, 1, 0, 1, 1, 0, 1, 0};
  EXPECT_TRUE(isInMedian(Legal, Straight));
  EXPECT_FALSE(isInMedian(Legal, Skewed));
  EXPECT_TRUE(isInPairing(Legal, Straight, Pairing::FromFirst));
  EXPECT_TRUE(isInPairing(Legal, Skewed, Pairing::FromFirst));
  EXPECT_EQ(solveByPairing(toProgram(Legal)).Numerators,
            llvm::ArrayRef(Straight).vec());
  // The paper's UTVPI solution is illegal.
  EXPECT_FALSE(isInPairing(Legal, {1, 1, 1, 0, 0, 0, 2, 1}, Pairing::FromLast));
  EXPECT_TRUE(isInPairing(Legal, {1, 1, 1, 2, 0, 0, 2, 1}, Pairing::FromLast));
}

TEST(Approximation, AlternatingStatementsNeedTheOtherPairing) {
  LinearProgram Program = toProgram({3, {}, {{-1, 0, -1, 1}, {-1, 1, 1, -1}}});
  EXPECT_FALSE(solveByMedian(Program));
  EXPECT_FALSE(
      solveDifferences(4, shrinkByPairing(Program, Pairing::FromLast)));
  Solution S = solveByPairing(Program);
  ASSERT_TRUE(S);
  EXPECT_EQ(S.Numerators[0], 2);
  EXPECT_EQ(S.Numerators[2] - S.Numerators[1], 1);
}

TEST(Approximation, ShrunkSystemsLieInside) {
  Random Draw(1);
  unsigned ByMedian = 0, ByPairing = 0;
  for (int Trial = 0; Trial != 150; ++Trial) {
    Polyhedron P = Draw.polyhedron(3, 2, 3);
    for (const IntVector &Point : pointsOf({3}, 0, 3))
      if (!contains(P, Point))
        ASSERT_FALSE(isInMedian(P, Point) ||
                     isInPairing(P, Point, Pairing::FromFirst) ||
                     isInPairing(P, Point, Pairing::FromLast));
    if (Solution S = solveByMedian(toProgram(P))) {
      ++ByMedian;
      EXPECT_TRUE(contains(P, S.Numerators, S.Denominator));
    }
    if (Solution S = solveByPairing(toProgram(P))) {
      ++ByPairing;
      EXPECT_TRUE(contains(P, S.Numerators));
    }
  }
  EXPECT_GT(ByMedian, 40U);
  EXPECT_GT(ByPairing, 40U);
}

TEST(Approximation, EnlargedPolyhedraAreNested) {
  IslContext Ctx = makeIslContext();
  Random Draw(2);
  std::map<Shape, unsigned> Looser;
  for (int Trial = 0; Trial != 60; ++Trial) {
    Polyhedron P = Draw.polyhedron(3, 3, 3);
    confine(P, -3, 3);
    std::vector<IntVector> Inner = pointsOf(P, -4, 4);
    for (Shape Wanted :
         {Shape::Tvpi, Shape::Octagon, Shape::Difference, Shape::Interval}) {
      Polyhedron Larger = enlarge(Ctx.get(), P, Wanted).value();
      for (const IntVector &Point : Inner)
        ASSERT_TRUE(contains(Larger, Point));
      std::vector<IntVector> Outer = pointsOf(Larger, -4, 4);
      Looser[Wanted] += Inner.size() < Outer.size() ? 1 : 0;
      Inner = std::move(Outer);
    }
  }
  for (auto [Wanted, Count] : Looser)
    EXPECT_GT(Count, 0U);
}

TEST(Approximation, Parameters) {
  IslContext Ctx = makeIslContext();
  Polyhedron UpToN{2, {}, {{0, 0, 1}, {0, 1, -1}}};
  auto Admits = [&](const ParameterUse &Use, const IntVector &Point) {
    return contains(enlarge(Ctx.get(), UpToN, Shape::Octagon, Use).value(),
                    Point);
  };
  EXPECT_TRUE(Admits({}, {9, 9}));
  EXPECT_FALSE(Admits({}, {5, 9}));
  EXPECT_TRUE(Admits({{}, 1}, {5, 9}));
  EXPECT_FALSE(Admits({{}, 1}, {5, -1}));
  EXPECT_TRUE(Admits({{5}, 1}, {0, 5}));
  EXPECT_FALSE(Admits({{5}, 1}, {9, 6}));
}

} // namespace
