#include "isochron/Runtime/TileWalker.h"
#include "gtest/gtest.h"
#include <atomic>
#include <cerrno>
#include <cfenv>
#include <climits>
#include <mutex>
#include <random>
#include <set>
#include <thread>

using namespace isochron::runtime;

namespace {

constexpr Int Plenty = LLONG_MAX;

struct Visit {
  Box Tile;
  bool IsFast;
  char *Private;
  /// Ticks of one clock that all threads share.
  Int Start, End;
};

/// The points of a box with |x0 - x1| <= Width. A box off the diagonal is Fast.
struct DiagonalBand {
  TileBand Band = {};
  Int Sizes[MaxTileRank] = {};
  Box Bounds = {};
  Int Width = Int(1) << 50;
  std::function<void()> OnRun = std::this_thread::yield;

  std::mutex Lock;
  std::vector<Visit> Visits;
  std::atomic<Int> Clock = 0, Classifications = 0;

  DiagonalBand(std::vector<Int> Extents, Int Size, Int Grain = 1) {
    Band.Rank = Extents.size();
    for (Int Row = 0; Row < Band.Rank; ++Row) {
      Bounds.Low[Row] = -3;
      Bounds.High[Row] = Extents[Row] - 4;
      Sizes[Row] = Band.MinSize[Row] = Size;
      Band.Grain[Row] = Grain;
    }
    Band.Size = Sizes;
    Band.Classify = classify;
    Band.RunGeneral = record<false>;
  }

  static DiagonalBand &of(const void *Frame) {
    return *static_cast<DiagonalBand *>(const_cast<void *>(Frame));
  }

  static BoxKind classify(const void *Frame, const Box *B) {
    ++of(Frame).Classifications;
    Int Gap = max(B->Low[0] - B->High[1], B->Low[1] - B->High[0]);
    if (Gap > of(Frame).Width)
      return Empty;
    return Gap > 0 ? Fast : General;
  }

  template <bool IsFast>
  static void record(const void *Frame, const Box *B, char *Private) {
    DiagonalBand &Self = of(Frame);
    Int Start = Self.Clock++;
    Self.OnRun();
    std::lock_guard<std::mutex> Guard(Self.Lock);
    Self.Visits.push_back({*B, IsFast, Private, Start, Self.Clock++});
  }

  void run(Int Threads = 1, Int Cycles = Plenty) {
    Workspace Space;
    ASSERT_TRUE(isochron_acquire(&Space, 0, 1, Threads));
    isochron_run_tiles_threaded(&Band, this, &Bounds, &Space, Cycles);
    isochron_release(&Space);
  }

  Int countInstances(const Box &B) const {
    Int Count = 0;
    for (Int X = B.Low[0]; X <= B.High[0]; ++X)
      Count += max(0, min(B.High[1], X + Width) - max(B.Low[1], X - Width) + 1);
    for (Int Row = 2; Row < Band.Rank; ++Row)
      Count *= B.High[Row] - B.Low[Row] + 1;
    return Count;
  }

  /// Whether a dependence may lead from a point of \p A to one of \p B.
  bool mayFeed(const Box &A, const Box &B) const {
    for (Int Row = 0; Row < Band.Rank; ++Row)
      if (A.Low[Row] > B.High[Row] ||
          (Band.ParallelRows >> Row & 1 && B.Low[Row] > A.High[Row]))
        return false;
    return true;
  }

  void expectContractKept() {
    Int Instances = 0;
    for (const Visit &V : Visits) {
      Instances += countInstances(V.Tile);
      BoxKind Kind = classify(this, &V.Tile);
      ASSERT_NE(Kind, Empty);
      ASSERT_EQ(V.IsFast, Kind == Fast && Band.RunFast);
      for (Int Row = 0; Row < Band.Rank; ++Row) {
        ASSERT_LT(V.Tile.High[Row] - V.Tile.Low[Row], Band.Size[Row]);
        ASSERT_LE(Bounds.Low[Row], V.Tile.Low[Row]);
        ASSERT_LE(V.Tile.Low[Row], V.Tile.High[Row]);
        ASSERT_LE(V.Tile.High[Row], Bounds.High[Row]);
      }
      // Overlapping tiles feed each other, so they fail here too.
      for (const Visit &W : Visits)
        if (&V != &W && (mayFeed(V.Tile, W.Tile) ||
                         (V.Private == W.Private && V.Start < W.Start))) {
          ASSERT_LT(V.End, W.Start);
        }
    }
    EXPECT_EQ(Instances, countInstances(Bounds));
  }

  size_t countThreads() const {
    std::set<char *> Buffers;
    for (const Visit &V : Visits)
      Buffers.insert(V.Private);
    return Buffers.size();
  }

  /// Holds up the caller's first tile until another thread has started one.
  void runOnWorkerToo(const std::function<void()> &OnWorker) {
    std::atomic<bool> WorkerRan = false;
    OnRun = [&, Caller = std::this_thread::get_id()] {
      if (std::this_thread::get_id() != Caller) {
        OnWorker();
        WorkerRan = true;
      }
      while (!WorkerRan)
        std::this_thread::yield();
    };
    Band.ParallelRows = 1;
    run(2);
  }
};

TEST(Tiles, RandomBandsKeepTheContract) {
  std::mt19937 Random(1);
  auto Pick = [&](Int Low, Int High) -> Int {
    return Low + Random() % (High - Low + 1);
  };
  for (int Trial = 0; Trial < 200; ++Trial) {
    SCOPED_TRACE(Trial);
    std::vector<Int> Extents(Pick(2, 3));
    for (Int &Extent : Extents)
      Extent = Pick(0, Extents.size() == 2 ? 40 : 14);
    DiagonalBand Nest(Extents, 1);
    for (Int Row = 0; Row < Nest.Band.Rank; ++Row) {
      Nest.Sizes[Row] = Pick(2, 20);
      Nest.Band.MinSize[Row] = Pick(1, 6);
      Nest.Band.Grain[Row] = Pick(1, 5);
    }
    Nest.Width = Pick(0, 30);
    Nest.Band.ParallelRows = Pick(0, 1) * Pick(1, (1 << Nest.Band.Rank) - 1);
    if (Pick(0, 1))
      Nest.Band.RunFast = DiagonalBand::record<true>;
    Nest.run(Pick(1, 4), Pick(0, 1) ? Plenty : Pick(0, 200000));
    Nest.expectContractKept();
  }
}

TEST(Tiles, RunInLexicographicOrderWithoutSlivers) {
  DiagonalBand Nest({100, 33}, 32, 8);
  Nest.run();
  std::vector<std::pair<Int, Int>> Corners;
  for (const Visit &V : Nest.Visits)
    Corners.emplace_back(V.Tile.Low[0] + 3, V.Tile.Low[1] + 3);
  decltype(Corners) Expected = {{0, 0},  {0, 16},  {24, 0}, {24, 16},
                                {48, 0}, {48, 16}, {72, 0}, {72, 16}};
  EXPECT_EQ(Corners, Expected);
}

TEST(Tiles, EmptySpaceIsPruned) {
  for (Int Threads : {1, 2}) {
    DiagonalBand Nest({8000, 8000}, 8);
    Nest.Width = 0;
    Nest.run(Threads);
    EXPECT_EQ(Nest.Visits.size(), 1000u);
    EXPECT_LT(Nest.Classifications, 30 * 1000);
  }
}

TEST(Tiles, GeneralPartShrinksToMinSize) {
  DiagonalBand Nest({64, 64}, 64);
  Nest.Band.MinSize[0] = Nest.Band.MinSize[1] = 8;
  Nest.Band.RunFast = DiagonalBand::record<true>;
  Nest.run();
  Nest.expectContractKept();
  Int Slow = 0;
  for (const Visit &V : Nest.Visits)
    Slow += V.IsFast ? 0 : Nest.countInstances(V.Tile);
  EXPECT_EQ(Slow, 8 * 8 * 8);
}

TEST(Threads, LongPipelineReusesItsCounters) {
  DiagonalBand Nest({300, 300}, 1);
  Nest.Width = 1;
  Nest.run(3);
  Nest.expectContractKept();
}

TEST(Threads, SlideWithTheirData) {
  std::mt19937 Random(2);
  for (int Trial = 0; Trial < 20; ++Trial) {
    SCOPED_TRACE(Trial);
    Int Steps = 1 + Random() % 150, Threads = 2 + Random() % 3;
    DiagonalBand Nest({Steps, Steps}, 64, 1 + Random() % 8);
    Nest.Width = 40 + Random() % 20;
    Nest.Bounds.Low[1] -= Nest.Width;
    Nest.Bounds.High[1] += Nest.Width;
    Nest.Band.SlidingRow = Nest.Band.Drift = 1;
    Nest.run(Threads);
    Nest.expectContractKept();
    // Data at one end is always run by the same thread.
    std::set<char *> AtLowEnd;
    for (const Visit &V : Nest.Visits)
      if (V.Tile.Low[1] <= V.Tile.Low[0] - Nest.Width)
        AtLowEnd.insert(V.Private);
    EXPECT_EQ(AtLowEnd.size(), 1u);
    EXPECT_EQ(Nest.countThreads(), size_t(Threads));
  }
}

TEST(Threads, FinishWhenFewerAreGranted) {
  for (Int ParallelRows : {0, 1}) {
    DiagonalBand Inner({20, 20}, 2), Outer({2, 1}, 1);
    Inner.Band.ParallelRows = ParallelRows;
    std::once_flag Once;
    Outer.runOnWorkerToo([&] {
      EXPECT_EQ(isochron_count_threads(Plenty), 1);
      std::call_once(Once, [&] { Inner.run(4); });
    });
    Inner.expectContractKept();
    EXPECT_EQ(Inner.countThreads(), 1u);
  }
}

TEST(Threads, SmallWorkIsNotCut) {
  DiagonalBand Nest({64, 64}, 64);
  Nest.Band.ParallelRows = 1;
  Nest.run(4, 15000);
  EXPECT_EQ(Nest.Visits.size(), 1u);
}

TEST(Threads, UnevenWorkIsCutFiner) {
  DiagonalBand Even({64, 64}, 64), Uneven({64, 64}, 64);
  Even.Band.ParallelRows = Uneven.Band.ParallelRows = 1;
  Uneven.Width = 8;
  Even.run(2);
  Uneven.run(2);
  EXPECT_EQ(Even.Visits.size(), 2u);
  EXPECT_EQ(Uneven.Visits.size(), 16u);
}

TEST(Threads, ShareErrnoAndRoundingWithTheCaller) {
  errno = EINTR;
  DiagonalBand({8, 8}, 1).runOnWorkerToo([] {});
  EXPECT_EQ(errno, EINTR);

  std::fesetround(FE_UPWARD);
  DiagonalBand({8, 8}, 1).runOnWorkerToo([] {
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    errno = EDOM;
  });
  EXPECT_EQ(errno, EDOM);
  std::fesetround(FE_TONEAREST);
}

TEST(Workspace, BuffersAreAlignedAndApart) {
  for (Int Bytes : {1, 1000, 3 << 20}) {
    Workspace Space;
    ASSERT_TRUE(isochron_acquire(&Space, Bytes, Bytes, 3));
    EXPECT_EQ(reinterpret_cast<Int>(Space.Shared) % 64, 0);
    EXPECT_EQ(reinterpret_cast<Int>(Space.Private) % 64, 0);
    EXPECT_EQ(Space.PrivateBytes % 64, 0);
    EXPECT_GE(Space.Private - Space.Shared, Bytes);
    EXPECT_GE(Space.PrivateBytes, Bytes);
    std::fill(Space.Shared, Space.Private + 3 * Space.PrivateBytes, 1);
    isochron_release(&Space);
  }
}

TEST(Workspace, FailureLeavesErrnoAlone) {
  Workspace Space;
  errno = EINTR;
  EXPECT_FALSE(isochron_acquire(&Space, -1, 0, 1));
  EXPECT_FALSE(isochron_acquire(&Space, 0, LLONG_MAX / 2, 4));
  EXPECT_FALSE(isochron_acquire(&Space, Int(1) << 59, 0, 1));
  EXPECT_EQ(errno, EINTR);
}

} // namespace
