#include "Bodies.h"
#include "isochron/Dependence/Dependences.h"
#include "gtest/gtest.h"

using namespace isochron;
using namespace llvm;

namespace {

/// The body is: 0 input, 1 load s, 2 add, 3 load A, 4 add, 5 store s.
Model makeSum() {
  return readWithBodies(R"(domain { S[i] : 0 <= i < 9 }
    read { S[i] -> s[0]; S[i] -> A[i] } write { S[i] -> s[0] })",
                        Operation::Add);
}

unsigned countReorderable(const Model &M) {
  return count_if(cantFail(computeDependences(M)),
                  [](const Dependence &D) { return D.IsReorderable; });
}

TEST(Reductions, NeedAnUnobservedChainOfOneOperator) {
  auto CountAfter = [](function_ref<void(std::vector<Operation> &)> Change) {
    Model M = makeSum();
    Change(M.Statements[0].Body);
    return countReorderable(M);
  };
  EXPECT_EQ(CountAfter([](auto &) {}), 3U);
  EXPECT_EQ(CountAfter([](auto &B) { B[4].Combines = Operation::None; }), 0U);
  EXPECT_EQ(CountAfter([](auto &B) { B[2].Combines = Operation::Mul; }), 0U);
  EXPECT_EQ(CountAfter([](auto &B) { B[5].Predicate = 0; }), 0U);
  EXPECT_EQ(CountAfter([](auto &B) { B[3].Offset = 1; }), 0U);
  EXPECT_EQ(CountAfter([](auto &B) { B[3].Predicate = 2; }), 0U);
  EXPECT_EQ(CountAfter([](auto &B) { B[5].Offset = 0; }), 0U);
  EXPECT_EQ(CountAfter([](auto &B) { B[1].Offset = B[5].Offset = 0; }), 3U);
}

TEST(Reductions, OtherReadsKeepTheirOrder) {
  Model M = readWithBodies(R"(domain { S[i, j] : 0 <= i, j < 9 }
    read { S[i, j] -> s[i]; S[i, j] -> s[j] } write { S[i, j] -> s[i] })",
                           Operation::Add);
  for (const Dependence &D : cantFail(computeDependences(M)))
    EXPECT_EQ(D.IsReorderable, D.SourceAccess != 1 && D.SinkAccess != 1);
}

TEST(Reductions, StatementsMustShareTheOperator) {
  Model M = readWithBodies(R"(domain { S[]; T[] }
    read { S[] -> s[]; T[] -> s[] } write { S[] -> s[]; T[] -> s[] })",
                           Operation::Add);
  EXPECT_EQ(countReorderable(M), 3U);
  M.Statements[1].Body[2].Combines = Operation::Max;
  EXPECT_EQ(countReorderable(M), 0U);
}

} // namespace
