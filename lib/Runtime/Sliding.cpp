/// \file
/// In the rows (t, x + Drift * t), each thread takes one strip of x, and walks
/// it in stages of a few time steps. A stage is a box, so it lies further along
/// the second row than the last, and takes over the head of the next strip:
///
///   stage 1       [ thread 0  tail][head  thread 1      ]
///   stage 0   [ thread 0      ][head  thread 1      ]
///
/// It waits for the same stage of the strip before. Only its tail waits for the
/// next strip, and only for the head of the previous stage there.

#include "isochron/Runtime/Sliding.h"
#include "isochron/Runtime/Progress.h"
#include "isochron/Runtime/Team.h"
#include "isochron/Runtime/TileWalker.h"

namespace isochron::runtime {
namespace {

/// A strip is at least this many times as long as it slides in a stage.
constexpr Int SlidesPerStrip = 4;
/// Stages for each thread that waits for the pipeline to fill.
constexpr Int FewestStages = 4, WantedStages = 24;
constexpr Int TilesPerThread = 3;

struct Strips {
  const TileBand &Band;
  const void *Frame;
  const Box &Bounds;
  const Workspace &Space;
  Counter *Progress = nullptr;

  Int steps() const { return Bounds.High[0] - Bounds.Low[0] + 1; }
  Int low() const {
    return Bounds.Low[Band.SlidingRow] - Band.Drift * Bounds.Low[0];
  }
  Int high() const {
    return Bounds.High[Band.SlidingRow] - Band.Drift * Bounds.High[0];
  }

  Int length(Int Threads) const { return (high() - low() + 1) / Threads; }

  /// The time steps in a stage; zero if the strips are too short.
  Int height(Int Threads) const {
    return min(min(Band.Size[0], max(1, steps() / (WantedStages * Threads))),
               length(Threads) / (SlidesPerStrip * Band.Drift));
  }

  /// Strips end on multiples of this, so that none has a part of a gang.
  Int grain(Int Threads) const {
    Int Grain = Band.Grain[Band.SlidingRow];
    while (Grain * SlidesPerStrip > length(Threads))
      Grain /= 2;
    return Grain;
  }

  /// Whether, in the first and the last eighth of the time, the instances reach
  /// both ends of [low(), high()] and go little beyond.
  bool keepsItsExtent() const {
    Int Row = Band.SlidingRow, Margin = (high() - low()) / 8 + 1;
    for (Int Case = 0; Case < 8; ++Case) {
      bool IsLate = Case & 1, IsHigh = Case & 2, IsInside = Case & 4;
      Box Probe = Bounds;
      Int Time =
          IsLate ? Bounds.High[0] - steps() / 8 : Bounds.Low[0] + steps() / 8;
      Probe.Low[0] = Probe.High[0] = Time;
      Int Inwards = IsInside ? Margin : -Margin;
      if (IsHigh)
        Probe.Low[Row] = high() + Band.Drift * Time - Inwards;
      else
        Probe.High[Row] = low() + Band.Drift * Time + Inwards;
      if (IsInside != (Probe.Low[Row] <= Probe.High[Row] &&
                       Band.Classify(Frame, &Probe) != Empty))
        return false;
    }
    return true;
  }

  void work(Int Thread, Int Threads) const {
    Int Row = Band.SlidingRow, Height = height(Threads), Grain = grain(Threads);
    Int Edge = divideUp(Band.Drift * Height, Grain) * Grain;
    bool IsFirst = Thread == 0, IsLast = Thread + 1 == Threads;
    Box Part = Bounds;
    auto Run = [&](Int Begin, Int End) {
      Part.Low[Row] = max(Begin, Bounds.Low[Row]);
      Part.High[Row] = min(End - 1, Bounds.High[Row]);
      isochron_run_tiles(&Band, Frame, &Part, Space.privateOf(Thread));
    };
    // Stage S has published 2S + 1 after its head, and 2S + 2 at its end.
    for (Int Stage = 0; Stage * Height < steps(); ++Stage) {
      Part.Low[0] = Bounds.Low[0] + Stage * Height;
      Part.High[0] = min(Part.Low[0] + Height - 1, Bounds.High[0]);
      auto Start = [&](Int Strip) {
        Int Exact = Strip * length(Threads) +
                    Band.Drift * (Stage * Height + Height / 2);
        return Bounds.Low[Row] + (Exact + Grain / 2) / Grain * Grain;
      };
      Int Begin = IsFirst ? Bounds.Low[Row] : Start(Thread);
      Int End = IsLast ? Bounds.High[Row] + 1 : Start(Thread + 1);
      if (!IsFirst) {
        Progress[Thread - 1].await(2 * Stage + 2);
        Run(Begin, Begin + Edge);
        Begin += Edge;
        Progress[Thread].publish(2 * Stage + 1);
      }
      Run(Begin, IsLast ? End : End - Edge);
      if (!IsLast) {
        Progress[Thread + 1].await(2 * Stage - 1);
        Run(End - Edge, End);
      }
      Progress[Thread].publish(2 * Stage + 2);
    }
  }

  /// Whether strips of time, which reuse more within a tile, have enough tiles
  /// along the second row to keep \p Threads busy.
  bool fillsAPlainPipeline(Int Threads) const {
    Box Probe = Bounds;
    Probe.High[0] = Probe.Low[0];
    Probe.Low[1] += TilesPerThread * Threads * Band.Size[1];
    return steps() >= TilesPerThread * Threads * Band.Size[0] &&
           Probe.Low[1] <= Probe.High[1] &&
           Band.Classify(Frame, &Probe) != Empty;
  }

  bool suits(Int Threads, Int Cycles) const {
    Int Height = height(Threads);
    if (Height == 0 || Cycles == Unlimited)
      return Height != 0;
    return steps() / Height >= FewestStages * (Threads - 1) &&
           Cycles / steps() / Threads * Height >= 2 * CyclesPerPiece;
  }
};

} // namespace

bool runSliding(const TileBand &Band, const void *Frame, const Box &Bounds,
                const Workspace &Space, Int Cycles) {
  Strips Job = {Band, Frame, Bounds, Space};
  if (Band.Drift == 0 || Job.high() < Job.low())
    return false;
  Int Threads = countLockstepThreads(Space, Cycles);
  if (Cycles != Unlimited &&
      (Cycles / Job.steps() / Threads > LongestLockstep ||
       Job.fillsAPlainPipeline(Threads)))
    return false;
  while (Threads > 1 && !Job.suits(Threads, Cycles))
    Threads -= divideUp(Threads, 8);
  if (Threads < 2 || !Job.keepsItsExtent())
    return false;
  void *Memory = __builtin_alloca((Threads + 1) * sizeof(Counter));
  Job.Progress = makeCounters(Memory, Threads);
  runOnTeam(
      Threads,
      [](void *Job, Int Thread, Int Granted) {
        static_cast<Strips *>(Job)->work(Thread, Granted);
      },
      &Job);
  return true;
}

} // namespace isochron::runtime
