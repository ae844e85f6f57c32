#include "isochron/Placement/Team.h"
#include "Bodies.h"
#include "Plans.h"
#include "isochron/Model/Printer.h"

using namespace isochron;
using namespace isochron::plans;
using namespace llvm;

namespace {

/// S and then T in a time loop, each over a square unless \p Shape says more.
Model twoPhases(const std::string &Reads, const std::string &Writes,
                const std::string &Shape = "") {
  std::string Bounds = "0 <= t < M and 0 <= i, j < N" + Shape;
  return readWithBodies("domain [M, N] -> { S[t, i, j] : " + Bounds +
                        "; T[t, i, j] : " + Bounds + " } read { " + Reads +
                        " } write { " + Writes +
                        " } order { S[t, i, j] -> [0, t, 0, i, 0, j, 0];"
                        " T[t, i, j] -> [0, t, 1, i, 0, j, 0] }");
}

constexpr const char *WriteBThenA =
    "S[t, i, j] -> B[i, j]; T[t, i, j] -> A[i, j]";

/// Threaded tiles over i and j, parallel in the rows that are given.
PlanNode phase(unsigned Which, ArrayRef<unsigned> Parallel = {0, 1}) {
  PlanNode Node =
      threaded(tiles({J, K}, 8, loop(J, loop(K, statement(Which)))));
  for (unsigned Row : Parallel)
    Node.Extents[Row].IsParallel = true;
  return Node;
}

/// A placed plan, which the checker must accept.
struct Placed {
  Placed(Model Nest, PlanNode Plan = loop(I, sequence({phase(0), phase(1)})))
      : M(std::move(Nest)), Root(std::move(Plan)) {
    std::vector<StatementLoad> Loads(M.Statements.size(),
                                     {{100, 1000, 1000}, 1e8});
    placeOnThreads(M, cantFail(computeDependences(M)), Loads, Root);
    EXPECT_TRUE(says(M, Root, "legal"));
  }

  PlanNode &node(unsigned Which) { return Root.Children[0].Children[Which]; }
  Phase &share(unsigned Which) { return *node(Which).InTeam; }

  std::string describe(unsigned Which) {
    std::string Text;
    raw_string_ostream OS(Text);
    print(OS, M, node(Which));
    return StringRef(Text).split('\n').first.split("phase ").second.str();
  }

  /// Every wait is needed, and so is all of its reach.
  void expectNoWaitToSpare() {
    for (unsigned Which : {0, 1})
      for (size_t Wait = 0; Wait < share(Which).Waits.size(); ++Wait) {
        Phase Whole = share(Which);
        std::optional<int64_t> &Reach = share(Which).Waits[Wait].Reach;
        Reach = Reach ? *Reach - 1 : 1000;
        EXPECT_TRUE(says(M, Root, "joins"));
        share(Which).Waits.erase(share(Which).Waits.begin() + Wait);
        EXPECT_TRUE(says(M, Root, "joins"));
        share(Which) = Whole;
      }
  }

  Model M;
  PlanNode Root;
};

TEST(Team, TransposedAndMirroredPhasesNeedNoWait) {
  Placed P(twoPhases("S[t, i, j] -> A[i, j]; T[t, i, j] -> B[j, N - 1 - i]",
                     "S[t, i, j] -> B[i, j]; T[t, i, j] -> A[j, N - 1 - i]"));
  EXPECT_EQ(P.describe(0), "on i of axis S");
  EXPECT_EQ(P.describe(1), "on j of axis S");
  P.share(1).OwnerRow = 0;
  EXPECT_TRUE(says(P.M, P.Root, "do not wait for each other"));

  Placed Q(twoPhases("S[t, i, j] -> A[i, j]; T[t, i, j] -> B[N - 1 - i, j]",
                     "S[t, i, j] -> B[i, j]; T[t, i, j] -> A[N - 1 - i, j]"));
  EXPECT_EQ(Q.describe(1), "on -i + N - 1 of axis S");
  Q.share(1).Offset.Constant = 0;
  EXPECT_TRUE(says(Q.M, Q.Root, "do not wait for each other"));
}

TEST(Team, StencilsWaitForNeighbours) {
  Placed P(twoPhases("S[t, i, j] -> A[i - 1, j]; S[t, i, j] -> A[i + 2, j];"
                     "T[t, i, j] -> B[i, j]",
                     WriteBThenA));
  EXPECT_EQ(P.describe(0), "on i of axis S, waits for T within 2");
  EXPECT_EQ(P.describe(1), "on i of axis S, waits for S within 2");
  P.expectNoWaitToSpare();
}

TEST(Team, DistantValuesNeedABarrier) {
  Placed P(twoPhases("S[t, i, j] -> A[i, j]; S[t, i, j] -> A[j, i];"
                     "T[t, i, j] -> B[i, j]",
                     WriteBThenA));
  EXPECT_EQ(P.describe(0), "on i of axis S, waits for T everywhere");
  P.expectNoWaitToSpare();
}

TEST(Team, AlternatingSweepsMakeAPipeline) {
  Placed P(twoPhases("S[t, i, j] -> A[i, j - 1]; T[t, i, j] -> A[i - 1, j]",
                     "S[t, i, j] -> A[i, j]; T[t, i, j] -> A[i, j]"),
           loop(I, sequence({phase(0, 0), phase(1, 1)})));
  EXPECT_EQ(P.describe(0), "on i of axis S, waits for T within 1");
  EXPECT_TRUE(StringRef(P.describe(1))
                  .starts_with("on i of axis S, pipelined along j"));
  P.expectNoWaitToSpare();
  P.share(1).StageRow.reset();
  EXPECT_TRUE(says(P.M, P.Root, "joins two processors within a phase"));
}

TEST(Team, TrianglesAreDealtOutInSeveralBlocks) {
  Placed P(twoPhases("S[t, i, j] -> A[i, j]; T[t, i, j] -> B[i, j]",
                     WriteBThenA, " and j <= i"));
  EXPECT_EQ(P.describe(0), "on i of axis S, cyclic");
}

TEST(Team, ReusedTemporariesAreNotOverwrittenEarly) {
  Model M =
      twoPhases("T[t, i, j] -> B[t, i - 1, j]; T[t, i, j] -> B[t, i, j];"
                "T[t, i, j] -> B[t, i, j - 1]; T[t, i, j] -> B[t, i + 1, j]",
                "S[t, i, j] -> B[t, i, j]; T[t, i, j] -> A[i, j]");
  EXPECT_TRUE(Placed(M).share(0).Waits.empty());
  for (Array &A : M.Arrays)
    A.IsTemporary = A.Name == "B";
  Placed P(M);
  EXPECT_EQ(P.share(0).Waits.size(), 1U);
  P.expectNoWaitToSpare();
}

TEST(Team, MalformedPhasesAreRefused) {
  Placed P(
      twoPhases("S[t, i, j] -> A[i, j]; T[t, i, j] -> B[i, j]", WriteBThenA));
  P.share(1).Axis = 1;
  EXPECT_TRUE(says(P.M, P.Root, "joins two axes without a barrier"));
  P.share(1).Waits = {{2, 1}};
  EXPECT_TRUE(says(P.M, P.Root, "a wait names no phase"));
  P.share(1).OwnerRow = 2;
  EXPECT_TRUE(says(P.M, P.Root, "do not follow one of its rows"));
  P.node(1).InTeam.reset();
  EXPECT_TRUE(says(P.M, P.Root, "in no phase"));
}

} // namespace
