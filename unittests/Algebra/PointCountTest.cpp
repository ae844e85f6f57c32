#include "isochron/Algebra/PointCount.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"
#include <random>

using namespace isochron;
using namespace llvm;

namespace {

std::string count(const char *Text) {
  IslContext Ctx = makeIslContext();
  isl::set Set(Ctx.get(), Text);
  Expected<PointCount> Count = PointCount::of(Set);
  return Count ? Count->format(isl::set::universe(Set.get_space().params()))
               : toString(Count.takeError());
}

TEST(PointCount, ClosedForms) {
  EXPECT_EQ(count("[N] -> { [i, j] : 0 <= j <= i < N }"),
            "1/2 * N + 1/2 * N^2 if N > 0");
  EXPECT_EQ(count("[N, M] -> { S[i, j] : 0 <= i < N and 0 <= j < M }"),
            "N * M if N > 0 and M > 0");
  EXPECT_EQ(count("{ [i] : 0 <= i < 1000000000 and i mod 3 = 0 }"),
            "333333334");
  EXPECT_EQ(count("{ [] }"), "1");
  EXPECT_EQ(count("[N] -> { [i] : N < i < N }"), "0");
  EXPECT_EQ(count("{ [i] : i >= 0 }"), "the set is unbounded");
}

TEST(PointCount, AgreesWithEnumeration) {
  IslContext Ctx = makeIslContext();
  std::mt19937 Random(4);
  auto Pick = [&](int Most) { return int(Random() % (2 * Most + 1)) - Most; };
  auto Form = [&] {
    return formatv("{0}i + {1}j + {2}k + {3}N + {4}M + {5}", Pick(2), Pick(1),
                   Pick(2), Pick(1), Pick(1), Pick(3))
        .str();
  };
  for (int Trial = 0; Trial < 24; ++Trial) {
    std::string Cut = Form();
    Cut += Trial % 3 == 0   ? " >= 0"
           : Trial % 3 == 1 ? " = 0"
                            : " >= 0 and ((i + j) mod 2 = 0 or k = 0)";
    std::string Text =
        "[N, M] -> { [i, j, k] : 0 <= i, j < N and 0 <= k <= M and " + Cut +
        " }";
    isl::set Set(Ctx.get(), Text);
    Expected<PointCount> Count = PointCount::of(Set);
    ASSERT_TRUE(bool(Count)) << Text << toString(Count.takeError());
    for (int N : {0, 1, 4, 7})
      for (int M : {-1, 2, 5}) {
        isl::set Fixed =
            Set.fix_si(isl::dim::param, 0, N).fix_si(isl::dim::param, 1, M);
        EXPECT_TRUE(
            Count->at({N, M}).eq(isl::manage(isl_set_count_val(Fixed.get()))))
            << Text << N << ' ' << M;
      }
  }
}

} // namespace
