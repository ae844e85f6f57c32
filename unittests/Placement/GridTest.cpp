#include "isochron/Placement/Grid.h"
#include "isochron/Model/Reader.h"
#include "gtest/gtest.h"

using namespace isochron;
using namespace llvm;

namespace {

/// Places S[i, j, k] on (i, j) at time k.
GridUse useOf(const std::string &Accesses) {
  Model M = cantFail(
      readModel("domain [N] -> { S[i, j, k] : 0 <= i, j, k < N }" + Accesses));
  auto Along = [](unsigned Dim) -> Row {
    return {{0, AffineForm::iterator(Dim, 3)}};
  };
  return describeGridUse(M, 0, Along(2), {Along(0), Along(1)});
}

TEST(Grid, ABlockSharesTheFactorsOfAProduct) {
  GridUse Use = useOf("read { S[i, j, k] -> A[i, k] }"
                      "read { S[i, j, k] -> B[k, j] }"
                      "write { S[i, j, k] -> C[j, i] }");
  EXPECT_EQ(Use.ContiguousRow, 0U);
  EXPECT_EQ(Use.SharedAlong, (SmallVector<uint32_t>{2, 1, 0}));
  EXPECT_EQ(Use.OverlapsAlong, (SmallVector<uint32_t>{0, 0, 0}));
}

TEST(Grid, TheReadsOfAStencilOverlap) {
  GridUse Use = useOf("read { S[i, j, k] -> A[k, i, j] }"
                      "read { S[i, j, k] -> A[k, i - 1, j] }"
                      "write { S[i, j, k] -> A[k + 1, i, j] }");
  EXPECT_EQ(Use.ContiguousRow, 1U);
  EXPECT_EQ(Use.SharedAlong, (SmallVector<uint32_t>{0, 0, 0}));
  EXPECT_EQ(Use.OverlapsAlong, (SmallVector<uint32_t>{1, 1, 0}));
}

} // namespace
