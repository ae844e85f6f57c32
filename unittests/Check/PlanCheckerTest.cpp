#include "Bodies.h"
#include "Plans.h"

using namespace isochron;
using namespace isochron::plans;
using namespace llvm;

namespace {

/// "Write = Reads" over a square.
Model square(const std::string &Write, ArrayRef<std::string> Reads,
             Operation::Combiner Combines = Operation::None) {
  std::string Text = "domain [N] -> { S[i, j] : 0 <= i, j < N }";
  for (const std::string &Read : Reads)
    Text += "read { S[i, j] -> " + Read + " }";
  return readWithBodies(Text + "write { S[i, j] -> " + Write + " }", Combines);
}

constexpr const char *TwoSteps = R"(
  domain [N] -> { S[i] : 0 <= i < N; T[i] : 0 <= i < N }
  read { S[i] -> B[i - 1]; T[i] -> A[i] }
  write { S[i] -> A[i]; T[i] -> B[i] })";

TEST(PlanChecker, EachStatementOncePerVariant) {
  Model M = readWithBodies(TwoSteps);
  PlanNode Good = loop(I, sequence({statement(0), statement(1)}));
  EXPECT_TRUE(says(M, Good, "legal"));
  EXPECT_TRUE(says(M, loop(I), "the root does not hold"));
  PlanNode Twice = Good;
  Twice.Children[0].Children.push_back(statement(1));
  EXPECT_TRUE(says(M, Twice, "each of its statements once"));
  PlanNode Short = tiles(I, 8, Good);
  Short.Children.push_back(loop(I));
  EXPECT_TRUE(says(M, Short, "each of its statements once"));
  Good.Rows[0].erase(1);
  EXPECT_TRUE(says(M, Good, "no form that fits T"));
}

TEST(PlanChecker, LoopsFixEveryIterator) {
  Model M = square("A[i, j]", {});
  EXPECT_TRUE(says(M, loop({{1, 1}}, loop(J)), "legal"));
  EXPECT_TRUE(says(M, loop({{1, 1}}, loop({{2, 2}})),
                   "S[0, 1] -> S[1, 0] is told apart by no loop when N = 2"));
  EXPECT_TRUE(says(M, tiles(I, 1, loop(J)), "told apart by no loop"));
}

TEST(PlanChecker, Order) {
  Model M = square("A[i, j]", {"A[i - 1, j + 1]"});
  EXPECT_TRUE(says(M, loop(I, loop(MinusJ)), "legal"));
  EXPECT_TRUE(says(M, loop(J, loop(I)),
                   "S[0, 1] -> S[1, 0] goes backwards in the loop over j"));
  EXPECT_TRUE(says(M, tiles({I, J}, 8, loop(I, loop(J))), "the tiled row j"));
  EXPECT_TRUE(says(M, tiles({I, {{1, 1}}}, 8, loop(I, loop(J))), "legal"));

  Model Pair = readWithBodies(TwoSteps);
  EXPECT_TRUE(says(Pair, sequence({loop(I), loop(I, statement(1))}),
                   "T[0] -> S[1] goes backwards in a sequence"));
}

TEST(PlanChecker, ContextRulesOutPairs) {
  Model M = square("A[i, j]", {"A[i - 1, j + 1]"});
  M.Context = isl::set(M.Ctx.get(), "[N] -> { : N <= 1 or N = -7 }");
  EXPECT_TRUE(says(M, loop(J, loop(I)), "legal"));
}

TEST(PlanChecker, Gangs) {
  Model Chain = square("A[i, j]", {"A[i, j - 4]"});
  EXPECT_TRUE(says(Chain, loop(I, lanes(J, 4)), "legal"));
  EXPECT_TRUE(says(Chain, loop(I, lanes(J, 5)), "two lanes at once"));
  EXPECT_TRUE(says(Chain, jam(I, 2, lanes(J, 5)), "two lanes at once"));
  EXPECT_TRUE(says(Chain, lanes(I, 8, jam(J, 8)), "legal"));

  Model Diagonal = square("A[i, j]", {"A[i - 1, j - 1]"});
  EXPECT_TRUE(says(Diagonal, jam(I, 2, lanes(J, 4)), "legal"));
  Model Anti = square("A[i, j]", {"A[i - 1, j + 1]"});
  EXPECT_TRUE(says(Anti, loop(I, lanes(J, 4)), "legal"));
  EXPECT_TRUE(says(Anti, jam(I, 2, lanes(J, 4)), "backwards in the loop"));

  Model Pair = readWithBodies(TwoSteps);
  EXPECT_TRUE(says(Pair, jam(I, 2, sequence({statement(0), statement(1)})),
                   "backwards in a sequence"));
}

TEST(PlanChecker, Shapes) {
  Model M = square("A[i, j]", {});
  PlanNode Nest = loop(I, loop(J));
  EXPECT_TRUE(says(M, jam(I, 2, jam(J, 2)), "two gangs"));
  EXPECT_TRUE(says(M, lanes(I, 2, lanes(J, 2)), "two gangs"));
  EXPECT_TRUE(says(M, jam(I, 2, tiles(J, 4, loop(J))), "inside a gang"));
  EXPECT_TRUE(says(M, threaded(tiles(I, 4, threaded(tiles(J, 4, Nest)))),
                   "inside threads"));
  EXPECT_TRUE(says(M, tiles(I, 0, Nest), "positive sizes"));
  PlanNode Ragged = lanes(I, 6, loop(J));
  Ragged.VectorLength = 4;
  EXPECT_TRUE(says(M, Ragged, "vector length"));
}

TEST(PlanChecker, ParallelRows) {
  Model M = square("A[i, j]", {"A[i, j - 9]"});
  PlanNode Tiled = tiles({I, J}, 4, loop(I, loop(J)));
  EXPECT_TRUE(says(M, threaded(Tiled, 0), "legal"));
  EXPECT_TRUE(says(M, threaded(Tiled, 1), "crosses a parallel row"));
}

TEST(PlanChecker, TilesCloseDistantPairs) {
  Model M = square("A[i, j]", {"A[i - 4, j]"});
  EXPECT_TRUE(says(M, tiles(I, 4, loop(MinusI, loop(J))), "legal"));
  EXPECT_TRUE(says(M, tiles(I, 5, loop(MinusI, loop(J))), "backwards"));
}

TEST(PlanChecker, AbsentAppliesToTheFastVariantOnly) {
  Model M = square("A[i, j]", {"A[i, 0]"});
  std::vector<Dependence> Deps = cantFail(computeDependences(M));
  ASSERT_EQ(Deps.size(), 1U);
  PlanNode Tiled = tiles({I, J}, 8, loop(I, loop(J)));
  Tiled.Absent = {0};
  EXPECT_TRUE(says(M, Tiled, "is missing"));
  Tiled.Children.push_back(packing(1, loop(I, lanes(J, 4))));
  EXPECT_TRUE(says(M, Tiled, "legal"));
  PlanNode Swapped = Tiled;
  std::swap(Swapped.Children[0], Swapped.Children[1]);
  EXPECT_TRUE(says(M, Swapped, "writes the packed cell"));
  Tiled.Absent.clear();
  EXPECT_TRUE(says(M, Tiled, "writes the packed cell"));
}

TEST(PlanChecker, Kept) {
  constexpr unsigned Store = 5;
  Model M = square("s[i]", {"s[i]", "A[i, j]"});
  EXPECT_TRUE(says(M, lanes(I, 4, keeping(Store, loop(J))), "legal"));
  EXPECT_TRUE(says(M, keeping(Store, loop(I, loop(J))), "changes the kept"));
  EXPECT_TRUE(says(M, loop(I, keeping(Store, jam(J, 2))), "serial loops"));
  EXPECT_TRUE(says(M, keeping(Store, loop(J, jam(I, 2))), "serial loops"));
  EXPECT_TRUE(says(M, loop(I, keeping(1, loop(J))), "not a store"));
  EXPECT_TRUE(says(M, loop(I, keeping(99, loop(J))), "not under"));

  Model Aliased = square("s[i]", {"s[i]", "s[j]"});
  EXPECT_TRUE(says(Aliased, loop(I, keeping(Store, loop(J))), "in memory"));

  Model Cube = readWithBodies(R"(domain { S[i, j, k] : 0 <= i, j, k < 9 }
    read { S[i, j, k] -> s[i] } write { S[i, j, k] -> s[i] })",
                              Operation::Add);
  EXPECT_TRUE(says(Cube, loop(I, jam(J, 2, loop(K))), "legal"));
  EXPECT_TRUE(
      says(Cube, loop(I, jam(J, 2, keeping(3, loop(K)))), "within a gang"));
}

TEST(PlanChecker, Packed) {
  Model M = square("A[i, j]", {"A[i + 1, j]", "A[i - 1, j]"});
  PlanNode Nest = loop(I, loop(J));
  EXPECT_TRUE(says(M, tiles(I, 8, packing(2, Nest)), "legal"));
  EXPECT_TRUE(says(M, tiles(I, 8, packing(4, Nest)),
                   "writes the packed cell A[i - 1][j]"));
  EXPECT_TRUE(says(M, tiles(I, 1, packing(4, Nest)), "legal"));
  EXPECT_TRUE(says(M, tiles(I, 1, packing(5, Nest)), "packs a store"));
  EXPECT_TRUE(says(M, packing(2, Nest), "outside a tile"));
  M.Statements[0].Body[4].Operands = {0, 0};
  EXPECT_TRUE(says(M, tiles(I, 8, packing(4, Nest)), "legal"));
  M.Statements[0].Body[4].Predicate = 3;
  EXPECT_TRUE(says(M, tiles(I, 8, packing(4, Nest)), "the packed cell"));
}

TEST(PlanChecker, AccessesWithinOneInstance) {
  Model M = readWithBodies(R"(domain { S[i, j] : 0 <= i < 9 and j = 0 }
    write { S[i, j] -> A[i] } read { S[i, j] -> A[i + j] })");
  EXPECT_TRUE(says(M, loop(I, loop(J)), "legal"));
  EXPECT_TRUE(says(M, loop(I, keeping(1, loop(J))), "in memory"));
  EXPECT_TRUE(says(M, tiles(I, 8, packing(2, loop(I))), "the packed cell"));
}

TEST(PlanChecker, ReorderablePairs) {
  Model Strict = square("s[]", {"s[]"});
  Model M = square("s[]", {"s[]"}, Operation::Add);
  PlanNode Reversed = loop(MinusJ, jam(MinusI, 4));
  PlanNode Tiled = tiles({I, J}, 4, Reversed);
  EXPECT_TRUE(says(Strict, Reversed, "backwards"));
  EXPECT_TRUE(says(M, Reversed, "legal"));
  EXPECT_TRUE(says(M, Tiled, "legal"));
  EXPECT_TRUE(says(M, threaded(Tiled), "backwards in the tiled row j"));
  EXPECT_TRUE(says(M, threaded(Tiled, 0), "crosses a parallel row"));
  EXPECT_TRUE(says(M, loop(I, lanes(J, 4)), "two lanes at once"));
  EXPECT_TRUE(says(M, loop(I, lanes(MinusJ, 4)), "backwards"));

  Model Pair = readWithBodies(R"(domain { S[]; T[] }
    read { S[] -> s[]; T[] -> s[] } write { S[] -> s[]; T[] -> s[] })",
                              Operation::Max);
  EXPECT_TRUE(says(Pair, sequence({statement(1), statement(0)}), "legal"));
}

} // namespace
