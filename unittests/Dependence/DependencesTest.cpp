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

TEST(Components, FollowEdgesThenText) {
  using Lists = std::vector<std::vector<unsigned>>;
  EXPECT_EQ(
      findComponents({0, 1, 2, 3, 5}, {{3, 1}, {1, 3}, {2, 1}, {5, 4}, {4, 0}}),
      (Lists{{0}, {2}, {1, 3}, {5}}));
  EXPECT_EQ(findComponents({}, {}), Lists());
}

} // namespace
