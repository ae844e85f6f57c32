#include "isochron/Solver/Farkas.h"
#include "RandomSystems.h"
#include "gtest/gtest.h"

using namespace isochron;
using namespace isochron::test;

namespace {

Generators generatorsOf(const char *Text) {
  IslContext Ctx = makeIslContext();
  return findHullGenerators(toPolyhedra(isl::set(Ctx.get(), Text)).value())
      .value();
}

TEST(Farkas, VerticesRaysAndLines) {
  EXPECT_EQ(generatorsOf("[n] -> { [i] : 0 <= i <= n }"),
            (Generators{{0, 1, 0}, {0, 1, 1}, {1, 0, 0}}));
  EXPECT_EQ(generatorsOf("{ [i, j] : i = 3 }"),
            (Generators{{0, 0, -1}, {0, 0, 1}, {1, 3, 0}}));
  EXPECT_EQ(generatorsOf("{ [i] : 1 <= i <= 0 }"), Generators());
}

TEST(Farkas, IgnoresStridesAndTypeRanges) {
  EXPECT_EQ(generatorsOf("{ [i] : 0 <= i <= 2147483646 and i mod 2 = 0 }"),
            (Generators{{0, 1}, {1, 0}}));
}

TEST(Farkas, RemovesRedundantGenerators) {
  EXPECT_EQ(removeRedundant({{1, 1}, {1, 5}, {0, 1}}),
            (Generators{{0, 1}, {1, 1}}));
}

TEST(Farkas, GeneratorsSpanExactlyThePolyhedron) {
  Random Draw(2);
  for (int Trial = 0; Trial != 200; ++Trial) {
    Polyhedron P = Draw.polyhedron(3, 1 + Trial % 7, 3);
    Generators Points = findGenerators(P).value();
    ASSERT_EQ(Points.empty(), !toProgram(P, true).solveRational());
    if (Points.empty())
      continue;
    EXPECT_EQ(removeRedundant(Points).size(), Points.size());
    for (const IntVector &Point : pointsOf({3}, -1, 1)) {
      LinearProgram Combination;
      std::vector<LinearExpr> Sum{-1, -Point[0], -Point[1], -Point[2]};
      for (const IntVector &G : Points) {
        LinearExpr Weight = Combination.addVariable();
        for (auto [Total, Entry] : llvm::zip_equal(Sum, G))
          Total.add(Weight, Entry);
      }
      for (const LinearExpr &Total : Sum)
        Combination.requireZero(Total);
      ASSERT_EQ(static_cast<bool>(Combination.solveRational()),
                contains(P, Point));
    }
  }
}

TEST(Vector, Kernel) {
  EXPECT_EQ(findKernel({{2, 4, 0}}, 3),
            (std::vector<IntVector>{{-2, 1, 0}, {0, 0, 1}}));
}

} // namespace
