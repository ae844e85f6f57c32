#include "Tiling.h"
#include "PointOrder.h"
#include "Traffic.h"
#include "isochron/Runtime/TileSizes.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace isochron;
using namespace llvm;

namespace {

constexpr double TileCycles = 400, ForkCycles = 6000;
constexpr int64_t LargestTile = runtime::LargestTile, SmallestBox = 12;
/// Gains from threads, in computation and in transfers, on a modest machine.
constexpr double ComputeSpeedUp = 3, MemorySpeedUp = 1.8;
constexpr double PipelineEfficiency = 0.85;
/// A pipeline needs this many tiles along two rows to fill up.
constexpr double PipelineStages = 8;

using Sizes = SmallVector<int64_t, 6>;

class Tiler {
public:
  Tiler(const LoopSpace &Space, unsigned Tiled);
  Mapped run(bool NeedsTiles);

private:
  Arrangement price(const Patterns &Open, const Sizes &Lengths,
                    const Arrangement *Fixed) const;
  Sizes findGrains(const Arrangement &Body) const;
  int64_t largestSize(unsigned Row) const;
  Sizes climb(const Patterns &Open, Sizes Lengths, Arrangement &Body) const;
  Sizes growTiles(const Patterns &Open, Arrangement &Body) const;
  Patterns dropThinDependences(std::vector<unsigned> &Absent) const;
  bool isParallel(unsigned Row) const;
  bool splitsOnlyLanes(const Arrangement &Body) const;
  double threadedCycles(const Cost &Price, const Arrangement &Body) const;
  void tieToCache(PlanNode &Tiles) const;

  const LoopSpace &Space;
  unsigned Tiled;
  Patterns All;
  enum : uint8_t { Unthreaded, Parallel, Pipeline } Threading = Unthreaded;
};

} // namespace

Tiler::Tiler(const LoopSpace &Space, unsigned Tiled)
    : Space(Space), Tiled(Tiled), All(Space.patterns()) {
  if (!Space.N.Options.UseThreads)
    return;
  uint64_t Rows = (uint64_t(1) << Tiled) - 1;
  if (any_of(seq(Tiled), [&](unsigned Row) { return isParallel(Row); }))
    Threading = Parallel;
  else if (Tiled >= 2 &&
           none_of(All, [&](const Pattern *P) { return P->Backward & Rows; }))
    Threading = Pipeline;
}

bool Tiler::isParallel(unsigned Row) const {
  return Space.RowExtents[Row] > 1 && none_of(All, [&](const Pattern *P) {
           return P->differsIn(uint64_t(1) << Row);
         });
}

Arrangement Tiler::price(const Patterns &Open, const Sizes &Lengths,
                         const Arrangement *Fixed) const {
  Walk W = startWalk(Space);
  Cost Outside;
  for (auto [Row, Length] : enumerate(Lengths))
    Outside.Memory +=
        narrowRow(Space, Space.G.Statements, W, Row,
                  static_cast<double>(Length), /*IsTileLoop=*/true);
  if (!Lengths.empty()) {
    W.TileExtents = W.Extents;
    W.OpenInTile = &Open;
    for (unsigned S : Space.G.Statements)
      Outside.Compute = std::max(Outside.Compute,
                                 TileCycles * countVisits(Space, S, W.Extents));
  }
  Arrangement Body =
      Fixed ? reprice(Space, *Fixed, Open, W) : arrangePoints(Space, Open, W);
  Body.Price += Outside;
  return Body;
}

/// Tiles should hold whole gangs.
Sizes Tiler::findGrains(const Arrangement &Body) const {
  Sizes Grains(Tiled, 1);
  forEachNode(Body, [&](const Arrangement &Node) {
    if (Node.Loop && Node.Loop->Row < Tiled &&
        Node.Price.Compute > 0.1 * Body.Price.Compute)
      Grains[Node.Loop->Row] =
          std::lcm(Grains[Node.Loop->Row], int64_t(Node.Loop->Width));
  });
  return Grains;
}

int64_t Tiler::largestSize(unsigned Row) const {
  double Extent = Space.RowExtents[Row];
  if (Threading == Pipeline && Row < 2)
    return std::lround(std::ceil(Extent / PipelineStages));
  // A skewed row is longer than any one of its lines.
  const isochron::Row &Forms = Space.Rows[Row];
  bool IsSkewed = any_of(Forms, [](const auto &Entry) {
    return count_if(Entry.second.Iterators, [](int64_t C) { return C; }) > 1;
  });
  return IsSkewed ? LargestTile : std::min(LargestTile, std::lround(Extent));
}

/// Changes one side, or trades one for another, for as long as that gains.
Sizes Tiler::climb(const Patterns &Open, Sizes Lengths,
                   Arrangement &Body) const {
  Sizes Grains = findGrains(Body);
  auto Resize = [&](Sizes &Sides, unsigned Row, double Factor) {
    double Wanted = static_cast<double>(Sides[Row]) * Factor /
                    static_cast<double>(Grains[Row]);
    auto Count = static_cast<int64_t>(Factor < 1 ? std::floor(Wanted)
                                                 : std::ceil(Wanted));
    Sides[Row] = Grains[Row] *
                 std::clamp<int64_t>(Count, 1,
                                     divideCeil(largestSize(Row), Grains[Row]));
  };
  for (unsigned Row = 0; Row < Tiled; ++Row)
    Resize(Lengths, Row, 1);
  Body = price(Open, Lengths, &Body);
  for (bool Gained = true; Gained && Space.N.StepsLeft > 0;) {
    Gained = false;
    for (unsigned Up = Tiled + 1; Up-- > 0;)
      for (unsigned Down = Tiled + 1; Down-- > 0;) {
        Sizes Next = Lengths;
        if (Up < Tiled)
          Resize(Next, Up, 1.5);
        if (Down < Tiled)
          Resize(Next, Down, 1 / 1.5);
        if (Up == Down || Next == Lengths)
          continue;
        Arrangement Candidate = price(Open, Next, &Body);
        if (Candidate.Price.total() < 0.996 * Body.Price.total()) {
          Body = std::move(Candidate);
          Lengths = Next;
          Gained = true;
        }
      }
  }
  return Lengths;
}

/// The price has a step at each cache's size, so the climb has several starts.
Sizes Tiler::growTiles(const Patterns &Open, Arrangement &Body) const {
  Sizes Best;
  for (int64_t Side : {8, 24, 96}) {
    Arrangement Candidate = Body;
    Sizes Start(Tiled, Side);
    Start.back() = Tiled > 1 ? 192 : Side;
    Sizes Lengths = climb(Open, Start, Candidate);
    if (Best.empty() || Candidate.Price.total() < 0.99 * Body.Price.total()) {
      Best = Lengths;
      Body = std::move(Candidate);
    }
  }
  return Best;
}

Patterns Tiler::dropThinDependences(std::vector<unsigned> &Absent) const {
  // What lies on no cycle, or concerns only the shallower statements, may stay
  // in the fast variant.
  std::vector<std::vector<unsigned>> Components = Space.G.components();
  auto IsOnCycle = [&](const Dependence &D) {
    return any_of(Components, [&](ArrayRef<unsigned> Component) {
      return is_contained(Component, D.Source) &&
             is_contained(Component, D.Sink);
    });
  };
  auto DepthOf = [&](unsigned S) { return Space.N.M.Statements[S].depth(); };
  unsigned Deepest = 0;
  for (unsigned S : Space.G.Statements)
    Deepest = std::max(Deepest, DepthOf(S));
  for (const OpenDependence &D : Space.G.Open)
    if (!D.Pairs.IsReorderable && IsOnCycle(D.Pairs) &&
        std::max(DepthOf(D.Pairs.Source), DepthOf(D.Pairs.Sink)) == Deepest &&
        Space.isThin(D, Tiled))
      Absent.push_back(D.Index);
  Patterns Rest;
  copy_if(All, std::back_inserter(Rest), [&](const Pattern *P) {
    return !is_contained(Absent, P->Of->Index);
  });
  return Rest;
}

/// Whether threads could only take a part of each row, again and again. The
/// phases around then have other owners, or this one becomes a pipeline.
bool Tiler::splitsOnlyLanes(const Arrangement &Body) const {
  uint64_t Lanes = 0;
  forEachNode(Body, [&](const Arrangement &Node) {
    if (Node.Loop && Node.Loop->Step == PlanNode::Lanes)
      Lanes |= uint64_t(1) << Node.Loop->Row;
  });
  return Tiled > 1 && !Space.G.Outer.empty() &&
         all_of(seq(Tiled), [&](unsigned Row) {
           return !isParallel(Row) || Lanes >> Row & 1;
         });
}

double Tiler::threadedCycles(const Cost &Price, const Arrangement &Body) const {
  if (Threading == Unthreaded)
    return HUGE_VAL;
  double Forks = 0;
  for (unsigned S : Space.G.Statements)
    Forks = std::max(Forks, countVisits(Space, S, Space.RowExtents));
  // A thread that waits leaves its share of the bandwidth to the others.
  double Busy =
      Threading == Pipeline || splitsOnlyLanes(Body) ? PipelineEfficiency : 1;
  Cost Shared{Price.Compute / ComputeSpeedUp / Busy,
              Price.Memory / MemorySpeedUp};
  return Shared.total() / Busy + Forks * ForkCycles;
}

/// Lets the program scale the rows that are cut to the cache that holds a tile.
void Tiler::tieToCache(PlanNode &Tiles) const {
  Tiles.IsResizable = Space.N.Options.Target.MeasuresCaches;
  Walk W = startWalk(Space);
  for (auto [Row, Extent] : enumerate(Tiles.Extents)) {
    Extent.FollowsCache = Extent.Size < largestSize(Row);
    narrowRow(Space, Space.G.Statements, W, Row,
              static_cast<double>(Extent.Size), /*IsTileLoop=*/true);
  }
  Tiles.CacheLevel = W.IsCounted[0] ? 1 : W.IsCounted[1] ? 2 : 0;
}

static bool isLatencyBound(const Arrangement &Body) {
  bool Found = false;
  forEachNode(Body, [&](const Arrangement &Node) {
    Found |= Node.Design.IsLatencyBound &&
             Node.Design.Cycles > 0.3 * Body.Price.Compute;
  });
  return Found;
}

Mapped Tiler::run(bool NeedsTiles) {
  Mapped Best;
  if (!NeedsTiles) {
    Arrangement Plain = price(All, {}, nullptr);
    if (Plain.Price.isPossible())
      Best = {toPlan(Space, Plain), Plain.Price, Plain.Price.total(),
              isLatencyBound(Plain)};
  }
  if (Tiled == 0)
    return Best;

  PlanNode Tiles{PlanNode::Tiles, Space.G.Statements};
  // Loops are ordered for a tile that fits the second level, then it is sized.
  Sizes Lengths(Tiled, Tiled <= 3 ? 96 : 24);
  Arrangement Main = price(All, Lengths, nullptr);
  Patterns Open = dropThinDependences(Tiles.Absent);
  if (!Tiles.Absent.empty()) {
    Arrangement Fast = price(Open, Lengths, nullptr);
    if (Fast.Price.total() < 0.9 * Main.Price.total())
      Main = std::move(Fast);
    else
      Tiles.Absent.clear();
  }
  if (Tiles.Absent.empty())
    Open = All;
  if (!Main.Price.isPossible())
    return Best;
  Lengths = growTiles(Open, Main);
  Arrangement Again = price(Open, Lengths, nullptr);
  if (Again.Price.total() < 0.97 * Main.Price.total()) {
    Sizes Regrown = growTiles(Open, Again);
    if (Again.Price.total() < Main.Price.total()) {
      Main = std::move(Again);
      Lengths = Regrown;
    }
  }

  Cost Price = Main.Price;
  Sizes Grains = findGrains(Main), Smallest;
  for (auto [Grain, Length] : zip(Grains, Lengths))
    Smallest.push_back(std::min<int64_t>(alignTo(SmallestBox, Grain), Length));
  if (!Tiles.Absent.empty()) {
    Sizes Typical = Smallest;
    for (int64_t &Side : Typical)
      Side = std::max(Side, 2 * SmallestBox);
    Arrangement General = price(All, Typical, nullptr);
    if (!General.Price.isPossible())
      return Best;
    double Share = std::min(1.0, 6 * SmallestBox / Space.RowExtents[Tiled - 1]);
    Price += {General.Price.Compute * Share, General.Price.Memory * Share};
    Tiles.Children.push_back(toPlan(Space, General));
  }
  Tiles.Children.push_back(toPlan(Space, Main));
  double Cycles = std::min(Price.total(), threadedCycles(Price, Main));
  // Cutting one statement's outermost loop changes no order.
  bool IsIdle = Tiled == 1 && Tiles.Children.size() == 1 && Main.Loop &&
                Main.Loop->Row == 0 && Tiles.Children.front().Packed.empty() &&
                Cycles == Price.total();
  if (Cycles > 0.95 * Best.Cycles || (IsIdle && !NeedsTiles))
    return Best;
  Tiles.IsThreaded = Threading != Unthreaded;
  for (unsigned Row = 0; Row < Tiled; ++Row) {
    Tiles.Rows.push_back(Space.Rows[Row]);
    Tiles.Extents.push_back({Lengths[Row], Smallest[Row], Grains[Row],
                             Tiles.IsThreaded && isParallel(Row)});
  }
  tieToCache(Tiles);
  return {std::move(Tiles), Price, Cycles, isLatencyBound(Main)};
}

Mapped isochron::tileBand(const LoopSpace &Space, unsigned Tiled,
                          bool NeedsTiles) {
  return Tiler(Space, Tiled).run(NeedsTiles);
}
