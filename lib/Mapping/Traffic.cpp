#include "Traffic.h"

using namespace isochron;
using namespace llvm;

namespace {
/// Bytes per cycle of delay, into the first and the second level. The core
/// hides most of the first.
constexpr double Bandwidth[] = {64, 8};
/// What starting a stream costs, in bytes, before the prefetcher follows it.
constexpr double StreamStart[] = {64, 256};
constexpr double PrefetchedStreams = 24;
/// Conflicts and other data take the rest of a cache.
constexpr double UsableShare = 0.7;

/// The cells that similar accesses touch: Runs stretches of RunBytes each.
struct Region {
  unsigned Array;
  /// The rows that move each subscript, hashed.
  uint64_t Motion;
  double Runs, RunBytes;
  bool IsWritten;

  double bytes(double Line) const { return Runs * std::max(RunBytes, Line); }
};
using Footprint = SmallVector<Region, 8>;
} // namespace

static Region regionOf(const LoopSpace &Space, unsigned Which, unsigned Index,
                       const Vector &Extents) {
  const Access &A = Space.N.M.Statements[Which].Accesses[Index];
  const AccessShape &Shape = Space.N.Profiles[Which].Accesses[Index];
  const LoopSpace::Geometry &Own = Space.Geometries.at(Which);
  const Array &Of = Space.N.M.Arrays[A.Array];
  Region R{A.Array, 0, 1, Of.Element.Bits / 8.0, A.IsWrite};
  for (auto [Dim, Slopes] : enumerate(Shape.Slopes)) {
    double Span = 1, Points = 1;
    R.Motion *= 1000003;
    for (auto [Row, Direction, Extent] :
         zip(Own.Rows, Own.Directions, Own.Extents)) {
      double Step = 0;
      for (auto [Slope, Length] : zip(Slopes, Direction))
        Step += Slope * Length;
      if (Step == 0)
        continue;
      Span += std::abs(Step) * (std::min(Extents[Row], Extent) - 1);
      Points *= std::min(Extents[Row], Extent);
      if (Row < Space.BandSize)
        R.Motion += uint64_t(1) << Row;
    }
    // A temporary is laid out to suit its loops.
    if (Of.IsTemporary || (Dim + 1 == Shape.Slopes.size() && Of.IsContiguous))
      R.RunBytes *= Span;
    else
      R.Runs *= std::min(Span, Points);
  }
  return R;
}

/// The result lists the same regions in the same order whatever \p Extents is.
static Footprint footprintOf(const LoopSpace &Space,
                             ArrayRef<unsigned> Statements,
                             const Vector &Extents) {
  Footprint All;
  for (unsigned S : Statements)
    for (unsigned A = 0; A < Space.N.Profiles[S].Accesses.size(); ++A) {
      Region New = regionOf(Space, S, A, Extents);
      Region *Same = find_if(All, [&](const Region &R) {
        return R.Array == New.Array && R.Motion == New.Motion;
      });
      if (Same == All.end()) {
        All.push_back(New);
        continue;
      }
      Same->Runs = std::max(Same->Runs, New.Runs);
      Same->RunBytes = std::max(Same->RunBytes, New.RunBytes);
      Same->IsWritten |= New.IsWritten;
    }
  return All;
}

static bool fits(const Footprint &All, const Machine &Target, unsigned Level) {
  auto Line = static_cast<double>(Target.LineBytes);
  double Bytes = 0;
  for (const Region &R : All)
    Bytes += R.Runs * (R.RunBytes + Line / 2);
  return Bytes <=
         UsableShare *
             static_cast<double>(Level == 0 ? Target.L1Bytes : Target.L2Bytes);
}

Walk isochron::startWalk(const LoopSpace &Space) {
  Walk W;
  W.Extents = Space.RowExtents;
  Footprint All = footprintOf(Space, Space.G.Statements, W.Extents);
  for (auto [Level, IsCounted] : enumerate(W.IsCounted))
    IsCounted = fits(All, Space.N.Options.Target, Level);
  W.IsSmall = W.IsCounted[0];
  return W;
}

double isochron::countVisits(const LoopSpace &Space, unsigned Which,
                             const Vector &Extents) {
  const LoopSpace::Geometry &Own = Space.Geometries.at(Which);
  double Visits = Space.N.Profiles[Which].Instances;
  for (auto [Row, Extent] : zip(Own.Rows, Own.Extents))
    Visits /= std::min(Extents[Row], Extent);
  return Visits;
}

double isochron::narrowRow(const LoopSpace &Space,
                           ArrayRef<unsigned> Statements, Walk &W, unsigned Row,
                           double Width, bool IsTileLoop) {
  Vector Whole = W.Extents;
  W.Extents[Row] = std::min(W.Extents[Row], Width);
  if (W.IsCounted[0] && W.IsCounted[1])
    return 0;
  const Machine &Target = Space.N.Options.Target;
  auto Line = static_cast<double>(Target.LineBytes);
  Footprint Iteration = footprintOf(Space, Statements, W.Extents);
  double Cycles = 0;
  for (auto [Level, IsCounted] : enumerate(W.IsCounted)) {
    if (IsCounted || !fits(Iteration, Target, Level))
      continue;
    IsCounted = true;
    for (auto [All, One] :
         zip(footprintOf(Space, Statements, Whole), Iteration)) {
      // The original has them in registers or on the stack.
      if ((W.IsOriginal || (IsTileLoop && Space.HasLocalTemporaries)) &&
          Space.N.M.Arrays[All.Array].IsTemporary)
        continue;
      double Stream =
          One.Runs > PrefetchedStreams ? One.RunBytes : All.RunBytes;
      Cycles += All.bytes(Line) * (All.IsWritten ? 1.4 : 1) *
                (1 + StreamStart[Level] / std::max(Stream, Line)) /
                Bandwidth[Level];
    }
  }
  double Visits = 0;
  for (unsigned S : Statements)
    Visits = std::max(Visits, countVisits(Space, S, Whole));
  return Cycles * Visits;
}
