#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Printer.h"
#include "isochron/Model/Reader.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"
#include <random>

using namespace isochron;
using namespace llvm;

namespace {

constexpr const char *MatrixVector = R"(
  domain [N] -> { S[i] : 0 <= i < N; T[i, j] : 0 <= i, j < N }
  read  { T[i, j] -> s[i]; T[i, j] -> A[i, j] }
  write { S[i] -> s[i]; T[i, j] -> s[i] })";

TEST(Dependences, OnePerAccessPairAndLevel) {
  Model M = cantFail(readModel(MatrixVector));
  std::string Found;
  for (const Dependence &D : cantFail(computeDependences(M)))
    Found += formatv("{0}.{1}>{2}.{3}{4}{5} ", D.Source, D.SourceAccess, D.Sink,
                     D.SinkAccess, "fao"[D.Kind], D.Level);
  EXPECT_EQ(Found, "0.0>1.0f1 0.0>1.2o1 1.0>1.2a1 1.2>1.0f1 1.2>1.2o1 ");
}

TEST(Dependences, UsesTheContext) {
  std::string Text = R"(domain [N, K] -> { S[i] : 0 <= i < N }
    read { S[i] -> A[i + K] } write { S[i] -> A[i] })";
  Model Free = cantFail(readModel(Text));
  EXPECT_EQ(cantFail(computeDependences(Free)).size(), 2U);
  Model Apart = cantFail(readModel(Text + "context { : K >= N }"));
  EXPECT_TRUE(cantFail(computeDependences(Apart)).empty());
}

TEST(Dependences, DistancesAndTies) {
  Model M = cantFail(readModel(R"(domain { S[i, j] : 0 <= i, j < 9 }
    read { S[i, j] -> A[i - 1, j + 2] } write { S[i, j] -> A[i, j] })"));
  std::vector<Dependence> Deps = cantFail(computeDependences(M));
  ASSERT_EQ(Deps.size(), 1U);
  Row Skewed = {{0, {{2, 1}}}}, Inner = {{0, {{0, 1}}}};
  EXPECT_EQ(toString(distancesIn(M, Deps[0], {Skewed, Inner})), "{ [0, -2] }");
  EXPECT_TRUE(restrictToEqual(M, Deps[0], {Skewed}).is_equal(Deps[0].Relation));
  EXPECT_TRUE(restrictToEqual(M, Deps[0], {Inner}).is_empty());
}

/// Compares with the definition: conflicts that the original order runs first.
TEST(Dependences, AgreeWithTheOrderOnRandomNests) {
  std::mt19937 Random(1);
  auto Cell = [&] {
    auto Pick = [&] { return int(Random() % 3) - 1; };
    return formatv("A[{0}i + {1}j + {2}, {3}j + {4}]", Pick(), Pick(), Pick(),
                   Pick(), Pick())
        .str();
  };
  for (int Trial = 0; Trial < 40; ++Trial) {
    std::string Order = formatv(
        "{{ S[i, j] -> [0, i, 1, j, 1]; T[i, j] -> [{0}, i, {1}, j, 0] }",
        Random() % 4 / 3, Random() % 3);
    std::string Text =
        "domain { S[i, j] : 0 <= j <= i < 5; T[i, j] : 0 <= i, j < 4 }"
        "read { S[i, j] -> " +
        Cell() + "; T[i, j] -> " + Cell() + "} write { S[i, j] -> " + Cell() +
        "; T[i, j] -> " + Cell() + "} order " + Order;
    Model M = cantFail(readModel(Text));
    isl::union_map Reads(M.Ctx.get(), "{}"), Writes = Reads, Found = Reads;
    for (const Statement &S : M.Statements) {
      Reads = Reads.unite(S.Accesses[0].Relation);
      Writes = Writes.unite(S.Accesses[1].Relation);
    }
    isl::union_map Times(M.Ctx.get(), Order);
    isl::union_map Wanted =
        Writes.apply_range(Reads.unite(Writes).reverse())
            .unite(Reads.apply_range(Writes.reverse()))
            .intersect(isl::manage(
                isl_union_map_lex_lt_union_map(Times.copy(), Times.copy())));
    for (const Dependence &D : cantFail(computeDependences(M)))
      Found = Found.unite(D.Relation);
    EXPECT_TRUE(Found.is_equal(Wanted)) << Text;
  }
}

/// Whatever the budget, each exact dependence lies inside its counterpart.
TEST(Dependences, OnlyGrowWhenTheBudgetRunsOut) {
  std::mt19937 Random(2);
  auto Cell = [&] {
    auto Pick = [&] { return int(Random() % 5) - 2; };
    return formatv("A[{0}i + {1}j + {2}, {3}]", Pick(), Pick(), Pick(),
                   Random() % 2 ? "max(j - 1, 0)" : "floor((i + j) / 3)")
        .str();
  };
  auto Key = [](const Dependence &D) {
    return std::tie(D.Source, D.Sink, D.SourceAccess, D.SinkAccess, D.Level);
  };
  unsigned Grown = 0, Mixed = 0;
  for (int Trial = 0; Trial < 6; ++Trial) {
    std::string Text = "domain [N] -> { S[i, j] : 0 <= j <= i < N } "
                       "read { S[i, j] -> B[i - 1, j]; S[i, j] -> " +
                       Cell() + "} write { S[i, j] -> B[i, j]; S[i, j] -> " +
                       Cell() + "}";
    Model M = cantFail(readModel(Text));
    std::vector<Dependence> Exact = cantFail(computeDependences(M));
    for (unsigned Operations = 0; Operations < 50000;
         Operations = 2 * Operations + 100) {
      std::vector<Dependence> Loose =
          cantFail(computeDependences(M, Operations));
      for (const Dependence &D : Exact) {
        EXPECT_FALSE(D.IsApproximate);
        auto Same = find_if(Loose, [&](auto &L) { return Key(L) == Key(D); });
        ASSERT_NE(Same, Loose.end()) << Text;
        EXPECT_TRUE(D.Relation.is_subset(Same->Relation)) << Text;
        bool IsEqual = D.Relation.is_equal(Same->Relation).is_true();
        EXPECT_TRUE(IsEqual || Same->IsApproximate) << Text;
        Grown += !IsEqual;
      }
      Mixed +=
          !all_equal(map_range(Loose, std::mem_fn(&Dependence::IsApproximate)));
    }
  }
  EXPECT_GT(Grown, 0U);
  EXPECT_GT(Mixed, 0U);
}

TEST(Components, FollowEdgesThenText) {
  using Lists = std::vector<std::vector<unsigned>>;
  EXPECT_EQ(
      findComponents({0, 1, 2, 3, 5}, {{3, 1}, {1, 3}, {2, 1}, {5, 4}, {4, 0}}),
      (Lists{{0}, {2}, {1, 3}, {5}}));
  EXPECT_EQ(findComponents({}, {}), Lists());
}

} // namespace
