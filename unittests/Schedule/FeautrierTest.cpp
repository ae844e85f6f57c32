#include "isochron/Schedule/Feautrier.h"
#include "Nest.h"

using namespace isochron;
using namespace isochron::test;
using llvm::cantFail;

namespace {

std::string timesOf(llvm::StringRef Text) {
  Nest N(Text);
  return N.format(N.schedule(SchedulerKind::Feautrier));
}

/// \p Coefficients are in the order of findLegalRows.
bool isLegalRow(const Nest &N, const std::string &Coefficients) {
  return isl::set(N.M.Ctx.get(), "{ [" + Coefficients + "] }")
      .is_subset(cantFail(findLegalRows(N.M, N.Deps)))
      .is_true();
}

std::string runningSum(const std::string &Size) {
  return "domain [N] -> { S[i, j] : 0 <= i, j < " + Size +
         " } read { S[i, j] -> s[] } write { S[i, j] -> s[] }";
}

TEST(Feautrier, LegalRowsOfARecurrence) {
  Nest N("a(i) = a(i - 1)\ndomain 1 <= i < N");
  EXPECT_TRUE(isLegalRow(N, "1, 0, 0"));
  EXPECT_FALSE(isLegalRow(N, "0, 0, 0"));
  EXPECT_FALSE(isLegalRow(N, "-1, 0, 0"));
}

TEST(Feautrier, LegalRowsOfAMatrixVectorProduct) {
  Nest N(R"(domain [N] -> { S[i] : 0 <= i <= N; T[i, j] : 0 <= i, j <= N }
            write { S[i] -> s[i]; T[i, j] -> s[i] })");
  EXPECT_TRUE(isLegalRow(N, "0, 0, 0,  0, 1, 0, 1"));
  EXPECT_TRUE(isLegalRow(N, "1, 0, 0,  1, 1, 0, 1"));
  EXPECT_FALSE(isLegalRow(N, "0, 1, 1,  0, 1, 1, 0"));
  EXPECT_TRUE(isLegalRow(N, "0, 1, 1,  0, 1, 1, 2"));
}

TEST(Feautrier, MatrixProductHasTheLeastLatency) {
  Nest N(MatrixProduct);
  ScheduleNode Root = N.schedule(SchedulerKind::Feautrier);
  EXPECT_EQ(N.format(Root), "(0) (k + 1)");
}

TEST(Feautrier, RunningSumNeedsTwoRows) {
  Nest N(runningSum("N"));
  EXPECT_TRUE(cantFail(findLegalRows(N.M, N.Deps)).is_empty().is_true());
  EXPECT_EQ(timesOf(runningSum("N")), "(i, j)");
}

TEST(Feautrier, ConstantSizes) {
  EXPECT_TRUE(isLegalRow(Nest(runningSum("1000")), "1000, 1, 0, 0"));
  EXPECT_FALSE(isLegalRow(Nest(runningSum("1000")), "999, 1, 0, 0"));
  EXPECT_EQ(timesOf(runningSum("1000")), "(i, j)");
  EXPECT_EQ(timesOf(runningSum("4")), "(4i + j)");
}

TEST(Feautrier, NegativeCoefficients) {
  EXPECT_EQ(timesOf("a(i) = a(i + 1)\ndomain 0 <= i <= N"), "(-i + N)");
}

TEST(Feautrier, FactorisationIsLinearInTime) {
  EXPECT_EQ(timesOf(Factorisation), "(j + k) (2j) (i + k)");
}

TEST(Feautrier, RefusesACycle) {
  Nest N("a(i) = a(i - 1) + a(i + 1)\ndomain 1 <= i <= N");
  EXPECT_EQ(llvm::toString(findFeautrierSchedule(N.M, N.Deps).takeError()),
            "no affine schedule orders the dependences of a");
}

} // namespace
