#include "isochron/Schedule/DarteVivien.h"
#include "Nest.h"
#include <random>
#include <set>

using namespace isochron;
using namespace isochron::test;
using llvm::cantFail;

namespace {

class DarteVivien : public testing::TestWithParam<CycleForm> {
protected:
  /// Also checks the witness.
  static Decomposition run(const UniformGraph &G) {
    Decomposition D = cantFail(decompose(G, GetParam()));
    IntVector Sum(G.Dimension);
    for (auto [Step, Which] : llvm::enumerate(D.ZeroCycle)) {
      unsigned Next = D.ZeroCycle[(Step + 1) % D.ZeroCycle.size()];
      EXPECT_EQ(G.Edges[Which].To, G.Edges[Next].From);
      for (auto [Total, Entry] : llvm::zip_equal(Sum, G.Edges[Which].Weight))
        Total += Entry;
    }
    EXPECT_TRUE(isZero(Sum));
    return D;
  }

  static Decomposition runLoops(const std::vector<Generators> &Loops) {
    ReducedGraph G{1, static_cast<unsigned>(Loops[0][0].size() - 1)};
    for (const Generators &Distances : Loops)
      G.Edges.push_back({0, 0, 0, Distances});
    return run(cantFail(uniformise(G)));
  }
};

TEST_P(DarteVivien, KeepsTheSelfLoopsOfThePapersExample) {
  UniformGraph G{2, 2, 3};
  G.Edges = {{1, 1, {0, 0, -1}, 0},
             {1, 0, {-1, 1, 0}, 1},
             {0, 0, {0, 0, 1}, 2},
             {0, 1, {1, 0, 0}, 3}};
  Decomposition D = run(G);
  ASSERT_TRUE(D.isComputable());
  EXPECT_EQ(D.Depth, 2U);
  ASSERT_EQ(D.Steps.size(), 3U);
  EXPECT_EQ(D.Steps[0].Kept, (std::vector<unsigned>{0, 2}));
  EXPECT_EQ(D.Steps[0].Vector, (IntVector{0, 2, 0}));
}

TEST_P(DarteVivien, SchedulesThePapersExample) {
  Nest N(R"(a(i, j, k) = b(i + 1, j - 1, k) + a(i, j, k - 1)
            b(i, j, k) = a(i - 1, j, k) + b(i, j, k + 1)
            domain 1 <= i, j, k <= N)");
  ScheduleNode Root =
      cantFail(findDarteVivienSchedule(N.M, N.Deps, GetParam()));
  EXPECT_EQ(llvm::toString(checkSchedule(N.M, N.Deps, Root)), "");
  EXPECT_EQ(N.format(Root), "(2j, k) (2j + 1, -k)");
  EXPECT_EQ(N.countParallel(Root, 1), 1U);
}

TEST_P(DarteVivien, SelfLoops) {
  EXPECT_EQ(runLoops({{{1, 0}}}).ZeroCycle.size(), 1U);
  EXPECT_EQ(runLoops({{{1, 1}}, {{1, -1}}}).ZeroCycle.size(), 2U);
  Decomposition Forward = runLoops({{{1, 1}}});
  EXPECT_TRUE(Forward.isComputable());
  EXPECT_EQ(Forward.Depth, 1U);
  EXPECT_EQ(run({2, 2, 1, 1, {{0, 1, {0}}}}).Depth, 0U);
}

TEST_P(DarteVivien, UniformisesRaysAndLines) {
  Decomposition D = runLoops(
      {{{1, 0, 1}, {0, 0, 1}}, {{1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, -1}}});
  ASSERT_EQ(D.Steps.size(), 2U);
  EXPECT_EQ(D.Steps[0].Vector, (IntVector{1, 0}));
  EXPECT_EQ(D.Steps[1].Vector, (IntVector{0, 1}));
  EXPECT_EQ(runLoops({{{1, 2}, {0, -1}}}).ZeroCycle.size(), 4U);
}

TEST_P(DarteVivien, FractionalVertices) {
  Decomposition D = runLoops({{{2, 1}, {1, 3}}});
  EXPECT_EQ(D.Schedule.Rows.at(0).at(0).Iterators[0], 2);
}

TEST_P(DarteVivien, RefusesWhatIsNotComputable) {
  Nest N("a(i) = a(i - 1) + a(i + 1)\ndomain 1 <= i <= N");
  EXPECT_EQ(llvm::toString(
                findDarteVivienSchedule(N.M, N.Deps, GetParam()).takeError()),
            "its distance vectors form a cycle of weight zero");
}

/// Searches the walks from each node that stay within a square.
bool hasZeroCycle(const UniformGraph &G) {
  for (unsigned Start = 0; Start != G.NumNodes; ++Start) {
    std::vector<std::array<int64_t, 3>> Work{{Start, 0, 0}};
    std::set<std::array<int64_t, 3>> Seen;
    while (!Work.empty()) {
      auto [Node, X, Y] = Work.back();
      Work.pop_back();
      for (const UniformGraph::Edge &E : G.Edges) {
        std::array<int64_t, 3> Next{E.To, X + E.Weight[0], Y + E.Weight[1]};
        if (E.From == Node && maxNorm(Next) <= 8 && Seen.insert(Next).second)
          Work.push_back(Next);
      }
    }
    if (Seen.count({Start, 0, 0}) != 0)
      return true;
  }
  return false;
}

bool orders(const ScheduleNode &Node, const UniformGraph::Edge &E) {
  for (const Row &R : Node.Rows) {
    const AffineForm &Tail = R.at(E.From), &Head = R.at(E.To);
    EXPECT_EQ(Tail.Iterators, Head.Iterators);
    if (int64_t Gap =
            dot(Head.Iterators, E.Weight) + Head.Constant - Tail.Constant)
      return Gap > 0;
  }
  for (const ScheduleNode &Child : Node.Children) {
    bool HasTail = llvm::is_contained(Child.Statements, E.From);
    if (llvm::is_contained(Child.Statements, E.To))
      return HasTail && orders(Child, E);
    if (HasTail)
      return true;
  }
  return false;
}

TEST_P(DarteVivien, AgreesWithBruteForce) {
  std::mt19937 Engine(1);
  auto Draw = [&] { return static_cast<unsigned>(Engine() % 3); };
  std::map<unsigned, unsigned> ComputableAtDepth;
  for (int Trial = 0; Trial != 400; ++Trial) {
    UniformGraph G{3, 3, 2};
    for (unsigned Origin = 0; Origin != 6; ++Origin)
      G.Edges.push_back(
          {Draw(), Draw(), {int64_t(Draw()) - 1, int64_t(Draw()) - 1}, Origin});
    Decomposition D = run(G);
    ASSERT_EQ(D.isComputable(), !hasZeroCycle(G)) << Trial;
    if (!D.isComputable())
      continue;
    ++ComputableAtDepth[D.Depth];
    for (const UniformGraph::Edge &E : G.Edges)
      EXPECT_TRUE(orders(D.Schedule, E)) << Trial;
  }
  EXPECT_GT(ComputableAtDepth[1], 50U);
  EXPECT_GT(ComputableAtDepth[2], 5U);
  EXPECT_EQ(ComputableAtDepth[3], 0U);
}

INSTANTIATE_TEST_SUITE_P(Forms, DarteVivien,
                         testing::Values(CycleForm::Incidence,
                                         CycleForm::Basis));

} // namespace
