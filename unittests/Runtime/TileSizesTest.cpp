#include "isochron/Runtime/TileSizes.h"
#include "gtest/gtest.h"

using namespace isochron::runtime;

namespace {

using Sizes = std::vector<Int>;
constexpr Caches Assumed = {{32 << 10, 512 << 10}};

Sizes fit(const Caches &Found, Int Level, Sizes Forced = {}, Int Capped = 0) {
  TileSizes Band = {{96, 96, 96, 5}, {8, 24, 1, 1}, 7, Capped, Level};
  Forced.resize(MaxTileRank);
  fitTiles(Band, Assumed, Found, Forced.data());
  return {Band.Size, Band.Size + 4};
}

TEST(TileSizes, FollowTheirCacheInWholeGrains) {
  EXPECT_EQ(fit(Assumed, 2), (Sizes{96, 96, 96, 5}));
  EXPECT_EQ(fit({{32 << 10, 128 << 10}}, 2), (Sizes{48, 48, 48, 5}));
  EXPECT_EQ(fit({{32 << 10, 128 << 10}}, 1), (Sizes{96, 96, 96, 5}));
  EXPECT_EQ(fit({{48 << 10, 1 << 20}}, 2), (Sizes{128, 120, 132, 5}));
  // No side outgrows the first level.
  EXPECT_EQ(fit({{32 << 10, 8 << 20}}, 2), (Sizes{96, 96, 96, 5}));
  EXPECT_EQ(fit({{1, 1}}, 2), (Sizes{24, 24, 24, 5}));
}

TEST(TileSizes, StayIfTheCachesAreUnknown) {
  EXPECT_EQ(fit({{0, 0}}, 2), (Sizes{96, 96, 96, 5}));
  EXPECT_EQ(fit({{64 << 10, -1}}, 1), (Sizes{96, 96, 96, 5}));
}

TEST(TileSizes, CanBeForcedButNotPastAStackBuffer) {
  EXPECT_EQ(fit(Assumed, 2, {7, 0, 500, 500}), (Sizes{7, 96, 500, 500}));
  EXPECT_EQ(fit(Assumed, 2, {7, 0, 500, 500}, 9), (Sizes{7, 96, 500, 5}));
}

TEST(TileSizes, AreParsedStrictly) {
  for (const char *Good : {"12,0,100", " 12 ,\t0, 100\r\n"}) {
    Sizes Values(3);
    EXPECT_TRUE(parseSizes(Good, Values.data(), 3, 100)) << Good;
    EXPECT_EQ(Values, (Sizes{12, 0, 100}));
  }
  for (const char *Bad : {"", "1,", ",1", "1x2", "-1", "101", "1,2,3,4", "1 2",
                          "5,99999999999999999999999"}) {
    Sizes Values(3);
    EXPECT_FALSE(parseSizes(Bad, Values.data(), 3, 100)) << Bad;
    EXPECT_EQ(Values, Sizes(3));
  }
}

} // namespace
