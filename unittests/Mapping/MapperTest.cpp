#include "isochron/Mapping/Mapper.h"
#include "Bodies.h"
#include "isochron/Check/Checker.h"
#include "llvm/Support/raw_ostream.h"
#include "gtest/gtest.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr Machine Wide{512, 32, true, 8, 48 << 10, 1 << 20, 64};

/// A text model with its checked plan. Every operation costs a multiplication.
class Planned {
public:
  explicit Planned(StringRef Text, MappingOptions Options = {Wide})
      : M(readWithBodies(Text)) {
    for (Statement &S : M.Statements)
      for (Operation &Op : S.Body)
        if (Op.Kind == Operation::Compute)
          Op.Cost = Operation::Multiply;
    std::vector<Dependence> Deps = cantFail(computeDependences(M));
    P = cantFail(mapToProcessor(M, Deps, Options));
    EXPECT_EQ(toString(checkPlan(M, Deps, P.Root)), "");
    raw_string_ostream OS(Listing);
    print(OS, M, P.Root);
  }

  testing::AssertionResult has(StringRef Phrase) const {
    return testing::AssertionResult(StringRef(Listing).contains(Phrase))
           << Listing;
  }

  Model M;
  Plan P;
  std::string Listing;
};

constexpr const char *Product = R"(
  domain [N] -> { S[i, j, k] : 0 <= i, j, k < N }
  read { S[i, j, k] -> A[i, k]; S[i, j, k] -> B[k, j]; S[i, j, k] -> C[i, j] }
  write { S[i, j, k] -> C[i, j] })";

TEST(Mapper, GivesAProductARegisterTile) {
  Planned Result(Product);
  EXPECT_TRUE(Result.has("for i, jam"));
  EXPECT_TRUE(Result.has("for j, lanes"));
  EXPECT_TRUE(Result.has("for k, keep C[i][j]"));
  EXPECT_TRUE(Result.has("pack B[k][j]"));
  EXPECT_TRUE(Result.P.IsProfitable);
}

TEST(Mapper, TakesTheVectorLengthFromTheTarget) {
  EXPECT_TRUE(Planned(Product).has(" x 8"));
  EXPECT_TRUE(Planned(Product, {Machine()}).has(" x 2"));
}

TEST(Mapper, UsesThreadsOnlyWhenAsked) {
  EXPECT_FALSE(Planned(Product).has("threaded"));
  EXPECT_TRUE(
      Planned(Product, {Wide, SchedulerKind::Auto, true}).has("parallel"));
}

TEST(Mapper, GivesAFactorisationAFastVariant) {
  Planned Result(R"(
    domain [N] -> { U[i, j, k] : 0 <= k < j < i < N; D[i, j] : 0 <= j < i < N }
    read { U[i, j, k] -> A[i, k]; U[i, j, k] -> A[j, k]; U[i, j, k] -> A[i, j];
           D[i, j] -> A[i, j]; D[i, j] -> B[j] }
    write { U[i, j, k] -> A[i, j]; D[i, j] -> A[i, j] })");
  EXPECT_TRUE(Result.has("fast variant"));
  EXPECT_TRUE(Result.has("keep A[i][j]"));
}

TEST(Mapper, TilesAStencilInTime) {
  Planned Result(R"(
    domain [T, N] -> { S[t, i, j] : 0 <= t < T and 0 < i, j < N;
                       R[t, x, y] : 0 <= t < T and 0 < x, y < N }
    read { S[t, i, j] -> A[i - 1, j]; S[t, i, j] -> A[i + 1, j];
           S[t, i, j] -> A[i, j - 1]; S[t, i, j] -> A[i, j + 1];
           R[t, x, y] -> B[x, y] }
    write { S[t, i, j] -> B[i, j]; R[t, x, y] -> A[x, y] })",
                 {Wide, SchedulerKind::Auto, true});
  EXPECT_TRUE(Result.has("threaded tiles [t by"));
  EXPECT_TRUE(Result.has("lanes"));
}

TEST(Mapper, OverlapsTheChainsOfARecurrence) {
  Planned Result(R"(
    domain [N] -> { S[i, j] : 0 < i, j < N }
    read { S[i, j] -> A[i, j - 1]; S[i, j] -> A[i - 1, j]; S[i, j] -> B[i];
           S[i, j] -> C[j] }
    write { S[i, j] -> A[i, j] })");
  EXPECT_TRUE(Result.has("for i + j"));
}

TEST(Mapper, LeavesAPlainSweepAlone) {
  EXPECT_FALSE(Planned(R"(
    domain [N] -> { S[i, j] : 0 <= i, j < N }
    read { S[i, j] -> A[i, j] }
    write { S[i, j] -> B[i, j] })")
                   .P.IsProfitable);
}

TEST(Mapper, KeepsANamedSchedulersTimeRowsOutermost) {
  for (SchedulerKind Kind :
       {SchedulerKind::DarteVivien, SchedulerKind::Feautrier})
    EXPECT_TRUE(StringRef(Planned(Product, {Wide, Kind}).Listing)
                    .starts_with("for k\n"));
}

} // namespace
