#include "isochron/Schedule/PermutableBand.h"
#include "Nest.h"
#include "llvm/ADT/Sequence.h"

using namespace isochron;
using namespace isochron::test;

namespace {

/// The band over all statements, which is also checked.
std::string bandOf(llvm::StringRef Text,
                   SchedulerKind Kind = SchedulerKind::Auto,
                   RowStatistics *Counts = nullptr) {
  Nest N(Text);
  auto All = llvm::to_vector(llvm::seq<unsigned>(N.M.Statements.size()));
  std::vector<Row> Rows =
      findPermutableBand(N.M, All, N.Deps, {}, Kind, Counts);
  isl::set Backwards(N.M.Ctx.get(), "{ [d] : d < 0 }");
  for (const Dependence &D : N.Deps)
    for (const Row &R : Rows)
      EXPECT_TRUE(distancesIn(N.M, D, R).is_disjoint(Backwards).is_true());
  return N.format({ScheduleNode::Band, {All.begin(), All.end()}, Rows});
}

TEST(PermutableBand, InitialisationSitsAtTheFirstStep) {
  EXPECT_EQ(bandOf(MatrixProduct), "(i, j, 0) (i, j, k)");
  EXPECT_EQ(bandOf(R"(domain [N] -> { S[i] : 0 <= i < N;
                                      T[i, k] : 0 <= i < N and 3 <= k < N }
                      write { S[i] -> s[i]; T[i, k] -> s[i] })"),
            "(i, 3) (i, k)");
}

TEST(PermutableBand, ParametricShifts) {
  EXPECT_EQ(bandOf(R"(
    domain [M, N] -> { S[i] : 0 <= i < N; T[i, k] : 0 <= i < N and M <= k <= N;
                       U[i] : 0 <= i < N }
    context { : M <= N }
    write { S[i] -> s[i]; T[i, k] -> s[i]; U[i] -> s[i] })"),
            "(i, M) (i, k) (i, N)");
}

TEST(PermutableBand, DivisionSitsOnTheDiagonal) {
  RowStatistics Counts;
  EXPECT_EQ(bandOf(Factorisation, SchedulerKind::Auto, &Counts),
            "(i, j, k) (i, j, j) (i, j, k)");
  EXPECT_EQ(Counts.ExactAttempts, 0U);
}

TEST(PermutableBand, SkewsStencils) {
  for (const char *Size : {"N", "1000"})
    for (SchedulerKind Kind : {SchedulerKind::Auto, SchedulerKind::Tvpi})
      EXPECT_EQ(bandOf(makeRing(2, Size), Kind), "(t, 2t + i) (t, 2t + i + 1)");
  EXPECT_EQ(bandOf(R"(
    domain [T, N] -> { S[t, i, j] : 0 <= t < T and 0 < i, j < N }
    read  { S[t, i, j] -> A[x, y] : i - 1 <= x <= i + 1 and j - 1 <= y <= j + 1 }
    write { S[t, i, j] -> A[i, j] })"),
            "(t, t + i, 2t + i + j)");
}

TEST(PermutableBand, AlternatingBuffers) {
  EXPECT_EQ(bandOf(R"(domain [T, N] -> { S[t, i] : 0 <= t < T and 0 < i < N }
    read  { S[t, i] -> A[t mod 2, i - 1]; S[t, i] -> A[t mod 2, i + 1] }
    write { S[t, i] -> A[(t + 1) mod 2, i] })"),
            "(t, t + i)");
}

TEST(PermutableBand, ShortestPathsHaveTwoBands) {
  Nest N(R"(domain [N] -> { S[k, i, j] : 0 <= k, i, j < N }
    read  { S[k, i, j] -> P[i, k]; S[k, i, j] -> P[k, j] }
    write { S[k, i, j] -> P[i, j] })");
  ScheduleNode Root = N.schedule(SchedulerKind::Auto);
  EXPECT_EQ(N.format(Root.Rows, 0), "(k)");
  EXPECT_EQ(N.format(Root.Children.at(0).Rows, 0), "(i, j)");
}

TEST(PermutableBand, AlignsReadsOfOneArray) {
  EXPECT_EQ(bandOf(R"(
    domain [N] -> { S[i, j] : 0 <= i, j < N; T[p, q] : 0 <= p, q < N }
    read  { S[i, j] -> A[i, j]; T[p, q] -> A[q, p] }
    write { S[i, j] -> x[i]; T[p, q] -> y[p] })"),
            "(i, j) (q, p)");
}

TEST(PermutableBand, ShiftsAndReversesToMeetTheProducer) {
  auto Consumer = [](const std::string &Subscript) {
    return bandOf("domain [N] -> { S[i] : 0 <= i <= N; T[j] : 0 <= j <= N }"
                  "write { S[i] -> A[i] } read { T[j] -> A[" +
                  Subscript + "] }");
  };
  EXPECT_EQ(Consumer("j - 5"), "(i + 5) (j)");
  EXPECT_EQ(Consumer("N - j"), "(i) (-j + N)");
}

TEST(PermutableBand, DoesNotDisguiseDistribution) {
  EXPECT_EQ(bandOf(R"(
    domain [N] -> { S[i, j] : 0 <= i, j < N; T[i, k] : 0 <= i, k < N }
    read  { T[i, k] -> s[i] } write { S[i, j] -> s[i]; T[i, k] -> y[k] })"),
            "(i) (i)");
}

TEST(PermutableBand, OrderThatHoldsForOneSizeOnly) {
  EXPECT_EQ(bandOf(R"(domain { S[i] : 0 <= i < 100 }
    read { S[i] -> A[99 - i] } write { S[i] -> A[i] })"),
            "(i)");
}

TEST(PermutableBand, DomainEqualitiesAreNotFree) {
  const char *Text = "domain [N] -> { S[i, j, k] : 0 <= j < N and i = N and "
                     "k = 2j } write { S[i, j, k] -> A[j] }";
  Nest N(Text);
  EXPECT_EQ(countFreeDimensions(N.M, 0, {}), 1U);
  EXPECT_EQ(countFreeDimensions(N.M, 0, Row{{0, AffineForm::iterator(2, 3)}}),
            0U);
  EXPECT_EQ(bandOf(Text), "(j)");
}

TEST(PermutableBand, LargeGroupsNeedNoExactProgram) {
  RowStatistics Counts;
  std::string Band = bandOf(makeRing(60), SchedulerKind::Auto, &Counts);
  EXPECT_TRUE(llvm::StringRef(Band).ends_with("(t, 60t + i + 59)")) << Band;
  EXPECT_EQ(Counts.SharedSlopes, 1U);
  EXPECT_EQ(Counts.ExactAttempts, 0U);
}

/// The domain has a vertex for each choice of one bound from every list.
TEST(PermutableBand, ManyBoundsGiveWayToAnOctagon) {
  std::string Parameters = "N", Bounds;
  for (unsigned Which = 0; Which != 8; ++Which) {
    Parameters += llvm::formatv(", P{0}, Q{0}", Which);
    Bounds += llvm::formatv(
        " and -9 <= P{0}, Q{0} <= 9 and P{0} <= i and j <= N + Q{0}", Which);
  }
  EXPECT_EQ(
      bandOf(
          "domain [" + Parameters + "] -> { S[i, j] : i < N and j > 0" +
          Bounds +
          "} read { S[i, j] -> A[i - 1, j + 1] } write { S[i, j] -> A[i, j] }"),
      "(i, -j)");
}

} // namespace
