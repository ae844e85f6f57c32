#include "isochron/Schedule/Tvpi.h"
#include "Nest.h"

using namespace isochron;
using namespace isochron::test;

namespace {

TEST(Tvpi, LargeCycleNeedsNoExactProgram) {
  Nest N(makeRing(60));
  RowStatistics Counts;
  ScheduleNode Root = N.schedule(SchedulerKind::Tvpi, &Counts);
  EXPECT_EQ(N.format(findRowsOf(Root, 59), 59), "(60t + 59)");
  EXPECT_EQ(Counts.ExactAttempts, 0U);
}

TEST(Tvpi, LargeCycleWithAnInnerRecurrence) {
  Nest N(makeRing(60) + "read { S7[t, i] -> A7[i - 1] }\n" +
         "read { S8[t, i] -> A7[N - i] }");
  RowStatistics Counts;
  ScheduleNode Root = N.schedule(SchedulerKind::Tvpi, &Counts);
  EXPECT_EQ(N.countParallel(Root, 7), 0U);
  EXPECT_EQ(N.countParallel(Root, 8), 1U);
  EXPECT_EQ(Counts.ExactAttempts, 0U);
}

TEST(Tvpi, PairingGivesStatementsTheirOwnSlopes) {
  Nest N(R"(a(i, j) = b(0, i - 1)
            b(i, j) = a(j - 1, N)
            domain 0 <= i, j <= N)");
  RowStatistics Counts;
  EXPECT_EQ(N.schedule(SchedulerKind::Tvpi, &Counts).Rows.size(), 1U);
  EXPECT_EQ(Counts.Pairing, 1U);
}

TEST(Tvpi, SolvesExactlyRatherThanLoseParallelism) {
  Nest N(Factorisation);
  RowStatistics Counts;
  ScheduleNode Root = N.schedule(SchedulerKind::Tvpi, &Counts);
  EXPECT_EQ(N.countParallel(Root, 0), 2U);
  EXPECT_EQ(Counts.Exact, 1U);
}

TEST(Tvpi, CountsTwoVariableConstraints) {
  Nest N("a(i, j, k) = a(i - 1, j + 1, k) + a(i - 1, j - 1, k + 1)\n"
         "domain 0 <= i, j, k <= N");
  ConstraintCensus Census = llvm::cantFail(countFarkasConstraints(N.M, N.Deps));
  EXPECT_GT(Census.TwoVariable, 0U);
  EXPECT_LT(Census.TwoVariable, Census.Total);
}

} // namespace
