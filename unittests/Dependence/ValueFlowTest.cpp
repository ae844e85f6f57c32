#include "isochron/Dependence/ValueFlow.h"
#include "isochron/Model/Equations.h"
#include "isochron/Model/Reader.h"
#include "gtest/gtest.h"

using namespace isochron;
using namespace llvm;

namespace {

void expectFlow(const Model &M, const ValueFlow &Flow, const char *Wanted) {
  isl::union_map Found(M.Ctx.get(), "{}");
  for (const Dependence &D : Flow.Flows)
    Found = Found.unite(D.Relation);
  for (const ValueFlow::Input &In : Flow.Inputs)
    Found = Found.unite(In.Cells.reverse());
  EXPECT_TRUE(Found.is_equal(isl::union_map(M.Ctx.get(), Wanted)));
}

TEST(ValueFlow, ComesFromTheLastWrite) {
  Model M = cantFail(readModel(R"(
    domain { S[i] : 0 < i < 4; T[i, j] : 0 <= i, j < 4 }
    read { T[i, j] -> s[i] } write { S[i] -> s[i]; T[i, j] -> s[i] })"));
  expectFlow(M, cantFail(findLastWrites(M)),
             "{ s[0] -> T[0, 0]; S[i] -> T[i, 0] : 0 < i < 4;"
             "  T[i, j] -> T[i, j + 1] : 0 <= i < 4 and 0 <= j < 3 }");
}

TEST(ValueFlow, OfEquationsIgnoresTheOrder) {
  Model M = cantFail(readEquations("a(i) = a(i + 1) for 0 <= i < 4")).M;
  ValueFlow Flow = cantFail(findDefinitions(M));
  expectFlow(M, Flow, "{ a[i] -> a[i - 1] : 0 < i <= 4 }");
  EXPECT_EQ(Flow.Inputs.size(), 1U);
}

} // namespace
