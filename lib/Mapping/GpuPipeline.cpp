#include "GpuPipeline.h"
#include "GpuWindows.h"

using namespace isochron;
using namespace llvm;

namespace {

/// A barrier, and the trip to the cache that follows it.
constexpr double PhaseNanoseconds = 300;
constexpr double Processors = 100;
/// The part of a thread's wait for the cache that shared memory saves.
constexpr double SavedByWindows = 0.6;
/// The cache loses some of a tile's cells before their last use.
constexpr double RefetchesWithoutWindow = 1.3;

/// What a box does with the arrays that stay near its points.
struct BoxTraffic {
  SharedMemory Shared;
  /// To and from the device's memory.
  double Sectors = 0;
  /// The part of all accesses that go to windows.
  double InWindows = 0;
};

class PipelineMapper {
public:
  PipelineMapper(const LoopSpace &Space, uint64_t Summed, const GpuPart &Looped,
                 double Runs, bool UsePlacement)
      : Space(Space), N(Space.N), Summed(Summed), Looped(Looped), Runs(Runs),
        UsePlacement(UsePlacement) {}

  /// Blocks are boxes of \p Sizes, or there is one if there are no sizes.
  GpuPart inBlocks(ArrayRef<int64_t> Sizes);

private:
  Vector findWarpStep(unsigned Array) const;
  BoxTraffic measureBox(ArrayRef<int64_t> Sizes, double Boxes);

  const LoopSpace &Space;
  const Nest &N;
  uint64_t Summed;
  const GpuPart &Looped;
  double Runs;
  bool UsePlacement;
  /// By the number of rows that are tiled.
  std::map<size_t, std::vector<Reach>> Reaches;
};

} // namespace

double isochron::countSteps(const LoopSpace &Space, uint64_t Summed,
                            ArrayRef<int64_t> Sizes) {
  double Sum = 0;
  for (auto [Which, Extent] : enumerate(Space.RowExtents))
    if (Summed >> Which & 1)
      Sum += Sizes.empty() ? Extent : std::min<double>(Sizes[Which], Extent);
  return Sum;
}

/// How much longer skewing makes the loop over the rows \p Summed.
static double findStretch(const LoopSpace &Space, uint64_t Summed) {
  double Longest = 0;
  for (unsigned S : Space.G.Statements) {
    double Steps = 0;
    for (auto [Which, R] : enumerate(Space.Rows))
      for (auto [Slope, Extent] :
           zip(R.at(S).Iterators, Space.N.Profiles[S].Extents))
        Steps += (Summed >> Which & 1) * std::abs(Slope) * Extent;
    Longest = std::max(Longest, Steps);
  }
  return std::max(1.0, Longest / countSteps(Space, Summed));
}

/// The cells that a box touches. Its first row sweeps a slice along a diagonal
/// of the window, which leaves the corners out.
static double countCells(const Reach &R, ArrayRef<int64_t> Sizes) {
  Window Whole = R.over(Sizes),
         Slice = R.over(Sizes.drop_front(!Sizes.empty()));
  double Cells = 1, Swept = 1;
  for (auto [Long, Short] : zip(Whole.Dimensions, Slice.Dimensions)) {
    Cells *= Short.Extent;
    Swept += double(Long.Extent) / Short.Extent - 1;
  }
  return Cells * Swept;
}

Vector PipelineMapper::findWarpStep(unsigned Array) const {
  Vector Step;
  double Most = 0;
  for (unsigned S : Space.G.Statements)
    for (auto [A, Shape] :
         zip(N.M.Statements[S].Accesses, N.Profiles[S].Accesses))
      if (A.Array == Array && N.Profiles[S].Instances > Most) {
        Most = N.Profiles[S].Instances;
        Step = stepAlong(
            Shape, findWarpDirection(N.M, Space.G.Outer, Looped.InBlock, S));
      }
  return Step;
}

BoxTraffic PipelineMapper::measureBox(ArrayRef<int64_t> Sizes, double Boxes) {
  auto [Known, IsNew] = Reaches.try_emplace(Sizes.size());
  if (IsNew) {
    std::vector<Row> Rows = Space.G.Outer;
    append_range(Rows, ArrayRef(Space.Rows).take_front(Sizes.size()));
    Known->second = findReaches(N, Space.G.Statements, Rows);
  }
  double Accesses = 0;
  for (unsigned S : Space.G.Statements)
    Accesses += N.Profiles[S].Instances * N.M.Statements[S].Accesses.size();
  BoxTraffic Box;
  double Refetches = 1;
  for (const Reach &R : Known->second) {
    unsigned Which = R.AtPoint.Array;
    const Array &Of = N.M.Arrays[Which];
    double Moved = countCells(R, Sizes) * (R.IsWritten ? 2 : 1);
    Moved = std::min(Moved, R.Accesses / Boxes / Runs);
    Box.Sectors += Moved * bytesOf(Of.Element) / SectorBytes;
    if (R.Accesses < 2 * Moved * Boxes * Runs)
      continue;
    if (UsePlacement && addWindow(Box.Shared, N.M, R.over(Sizes), Of.Rank - 1,
                                  findWarpStep(Which)))
      Box.InWindows += R.Accesses / Accesses;
    else
      Refetches = RefetchesWithoutWindow;
  }
  Box.Sectors *= Refetches;
  return Box;
}

GpuPart PipelineMapper::inBlocks(ArrayRef<int64_t> Sizes) {
  GpuPart Part = Looped;
  Part.OnHost =
      enclose(PlanNode::Tiles, ArrayRef(Space.Rows).take_front(Sizes.size()),
              Part.InBlock);
  Part.OnHost.IsThreaded = true;
  double Boxes = 1, Waves = 1;
  for (auto [Size, Extent] : zip(Sizes, Space.RowExtents)) {
    Part.OnHost.Extents.push_back({Size});
    Boxes *= std::max(1.0, Extent / Size);
    // Skewing lengthens the rows.
    Waves += 1.5 * Extent / Size;
  }
  BoxTraffic Box = measureBox(Sizes, Boxes);
  Part.Shared.clear();
  if (!Box.Shared.Windows.empty())
    Part.Shared[Part.OnHost.Statements.front()] = std::move(Box.Shared);

  const GpuLoad &Load = Part.Load;
  double Waiting = 1 - SavedByWindows * Box.InWindows;
  double Cached =
      Load.Sectors * (1 - Box.InWindows) / CacheSectorsPerNanosecond;
  double Busy = std::max(Waiting * Load.Work / BlockThreads, Cached);
  double Share = Sizes.empty() ? 1
                               : countSteps(Space, Summed, Sizes) /
                                     countSteps(Space, Summed) /
                                     findStretch(Space, Summed);
  double OneBox = Share * Load.Phases * Waiting * PhaseNanoseconds +
                  std::max(Share * Waiting * Load.Path, Busy / Boxes) +
                  Runs * Box.Sectors / CacheSectorsPerNanosecond;
  Part.Launches = Runs * Waves;
  Part.KernelTime =
      std::max({Waves * OneBox, Waiting * Load.Work / ResidentThreads,
                Cached / Processors,
                Runs * Boxes * Box.Sectors / MemorySectorsPerNanosecond});
  return Part;
}

GpuPart isochron::choosePipeline(const LoopSpace &Space, uint64_t Summed,
                                 GpuPart Looped, double Runs,
                                 bool UsePlacement) {
  static const SmallVector<int64_t, 4> Shapes[] = {
      {},          {32, 512},    {128, 128},  {512, 32},      {8, 32, 64},
      {8, 32, 32}, {16, 16, 32}, {4, 16, 32}, {4, 8, 16, 64}, {4, 16, 16, 64}};
  double Stretch = findStretch(Space, Summed);
  for (double *Total :
       {&Looped.Launches, &Looped.Load.Phases, &Looped.Load.Path})
    *Total *= Stretch;
  // A staged kernel's threads take less time than the path says.
  Looped.KernelTime = std::clamp(Looped.Load.Path, Looped.KernelTime,
                                 Stretch * Looped.KernelTime);
  PipelineMapper Mapper(Space, Summed, Looped, Runs, UsePlacement);
  GpuPart Best = Looped;
  for (ArrayRef<int64_t> Sizes : Shapes)
    if (Sizes.empty() || Sizes.size() == Space.Rows.size())
      Best.keepFaster(Mapper.inBlocks(Sizes));
  return Best;
}
