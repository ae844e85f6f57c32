#include "isochron/Solver/LinearProgram.h"
#include "RandomSystems.h"
#include "isochron/Solver/DifferenceSystem.h"
#include "gtest/gtest.h"
#include "isl/lp.h"

using namespace isochron;
using namespace isochron::test;

namespace {

TEST(LinearProgram, RationalAndIntegerOptimaDiffer) {
  LinearProgram Program;
  LinearExpr X = Program.addSignedVariable();
  Program.requireNonNegative(-2 * X - 3);
  Program.minimize(X.magnitude());
  Solution S = Program.solveRational();
  EXPECT_EQ(S[X], -3);
  EXPECT_EQ(S.Denominator, 2);
  EXPECT_EQ(Program.solveInteger()[X], -2);
}

TEST(LinearProgram, EndlessSearchRunsOutOfBudget) {
  LinearProgram Program;
  LinearExpr X = Program.addVariable(), Y = Program.addVariable();
  Program.requireZero(2 * X - 2 * Y - 1);
  EXPECT_EQ(Program.solveInteger().Status, Solution::OutOfBudget);
}

TEST(LinearProgram, OverflowIsNotAnAnswer) {
  LinearProgram Program;
  LinearExpr Previous = 1;
  for (int Step = 0; Step != 4; ++Step) {
    LinearExpr Next = Program.addVariable();
    Program.requireNonNegative(Next - 1'000'000 * Previous);
    Previous = Next;
  }
  EXPECT_EQ(Program.solveRational().Status, Solution::OutOfBudget);
}

TEST(LinearProgram, AgreesWithEnumeration) {
  Random Draw(1);
  unsigned Feasible = 0;
  for (int Trial = 0; Trial != 400; ++Trial) {
    Polyhedron P = Draw.polyhedron(3, 4, 4);
    confine(P, 0, 5);
    LinearProgram Program = toProgram(P);
    std::array<IntVector, 2> Costs{Draw.vector(3, 0, 3), Draw.vector(3, 0, 3)};
    for (const IntVector &Cost : Costs)
      Program.minimize(dot(variables(3), Cost));
    std::optional<std::pair<int64_t, int64_t>> Least;
    for (const IntVector &Point : pointsOf(P, 0, 5)) {
      std::pair Cost(dot(Costs[0], Point), dot(Costs[1], Point));
      Least = std::min(Least.value_or(Cost), Cost);
    }
    Solution S = Program.solveInteger();
    ASSERT_EQ(S.Status, Least ? Solution::Found : Solution::Infeasible);
    if (!Least)
      continue;
    ++Feasible;
    EXPECT_TRUE(contains(P, S.Numerators, S.Denominator));
    EXPECT_EQ(std::pair(S[Program.objectives()[0]], S[Program.objectives()[1]]),
              *Least);
  }
  EXPECT_GT(Feasible, 100U);
}

TEST(LinearProgram, AgreesWithIsl) {
  IslContext Ctx = makeIslContext();
  Random Draw(2);
  for (int Trial = 0; Trial != 200; ++Trial) {
    Polyhedron P = Draw.polyhedron(4, 6, 5);
    IntVector Cost = Draw.vector(4, 0, 3);
    LinearProgram Program = toProgram(P);
    Program.minimize(dot(variables(4), Cost));
    auto Format = [](llvm::ArrayRef<int64_t> Row) {
      std::string Text = std::to_string(Row[0]);
      for (unsigned I = 0; I != 4; ++I)
        Text += " + " + std::to_string(Row[1 + I]) + "abcd"[I];
      return Text;
    };
    std::string Text = "{ rat: [a, b, c, d] : a, b, c, d >= 0";
    for (const IntVector &Row : P.Inequalities)
      Text += " and " + Format(Row) + " >= 0";
    Cost.insert(Cost.begin(), 0);
    isl::basic_set Set(Ctx.get(), Text + "}");
    isl::aff Objective(Ctx.get(), "{ [a, b, c, d] -> [" + Format(Cost) + "] }");
    isl::val Least =
        isl::manage(isl_basic_set_min_lp_val(Set.get(), Objective.get()));
    Solution S = Program.solveRational();
    ASSERT_EQ(static_cast<bool>(S), Least.is_rat().is_true()) << Text;
    if (S)
      EXPECT_EQ(S[Program.objectives()[0]] * Least.den_si(),
                Least.num_si() * S.Denominator);
  }
}

TEST(DifferenceSystem, GivesTheLeastSolutionOrPositiveCycles) {
  Random Draw(3);
  for (int Trial = 0; Trial != 300; ++Trial) {
    std::vector<Difference> System;
    LinearProgram Program = toProgram({5});
    for (int Count = 0; Count != 7; ++Count) {
      System.push_back({Draw.below(5), Draw.below(5), Draw.between(-4, 2)});
      Program.requireNonNegative(variables(5)[System.back().To] -
                                 variables(5)[System.back().From] -
                                 System.back().Least);
    }
    std::vector<std::vector<unsigned>> Cycles;
    Solution S = solveDifferences(5, System, &Cycles);
    EXPECT_EQ(S.Numerators, Program.solveRational().Numerators);
    EXPECT_EQ(Cycles.empty(), static_cast<bool>(S));
    for (const std::vector<unsigned> &Cycle : Cycles) {
      IntVector Excess(5);
      int64_t Sum = 0;
      for (unsigned Which : Cycle) {
        ++Excess[System[Which].To];
        --Excess[System[Which].From];
        Sum += System[Which].Least;
      }
      EXPECT_TRUE(isZero(Excess));
      EXPECT_GT(Sum, 0);
    }
  }
}

} // namespace
