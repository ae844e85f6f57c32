/// \file
/// Shares the tiles of a band among threads: as independent chunks if the band
/// has parallel rows, and as sliding strips or a pipeline if it has none.

#include "isochron/Runtime/Progress.h"
#include "isochron/Runtime/Sliding.h"
#include "isochron/Runtime/Team.h"
#include "isochron/Runtime/TileWalker.h"

namespace isochron::runtime {
namespace {

/// With this many pieces for each thread, uneven ones balance well enough.
constexpr Int PiecesPerThread = 8;
/// Bounds the stack that a job takes.
constexpr Int MaxCounters = 64;

/// A grid whose tiles are grouped, row by row, into the pieces that threads
/// take.
struct SharedGrid {
  const TileBand &Band;
  const void *Frame;
  const Workspace &Space;
  Grid Tiles;
  Int Pieces[MaxTileRank];

  SharedGrid(const TileBand &Band, const void *Frame, const Box &Bounds,
             const Workspace &Space)
      : Band(Band), Frame(Frame), Space(Space), Tiles(Band, Bounds) {
    for (Int &Count : Pieces)
      Count = 1;
  }

  /// Cuts \p Row into about \p Count pieces, with smaller tiles if need be.
  void divide(Int Row, Int Count) {
    Partition &P = Tiles.Rows[Row];
    Pieces[Row] = max(1, min(Count, P.grains()));
    P.Count = max(P.Count, Pieces[Row]);
  }

  TileWalker makeWalker(Int Thread) const {
    return {Band, Frame, Tiles, Space.privateOf(Thread)};
  }

  /// Selects the pieces [Begin, End) of \p Row.
  void select(TileWalker &Walker, Int Row, Int Begin, Int End) const {
    Partition Groups = {0, Tiles.Rows[Row].Count - 1, 1, Pieces[Row]};
    Walker.select(Row, Groups.start(Begin), Groups.start(End));
  }

  /// Whether instances reach every corner. If so, equal pieces are taken to
  /// hold equal work.
  bool fillsItsBox() const {
    Box Corner;
    for (Int Which = 0; Which < Int(1) << Band.Rank; ++Which) {
      for (Int Row = 0; Row < Band.Rank; ++Row) {
        // A whole quarter, because shifted statements leave thin gaps.
        const Partition &P = Tiles.Rows[Row];
        Int Reach = (P.High - P.Low) / 4;
        Corner.Low[Row] = Which >> Row & 1 ? P.High - Reach : P.Low;
        Corner.High[Row] = Corner.Low[Row] + Reach;
      }
      if (Band.Classify(Frame, &Corner) == Empty)
        return false;
    }
    return true;
  }
};

/// Independent pieces. Each thread starts on a run of its own, which is the
/// same from call to call and so stays in its cache, then takes from the far
/// ends of the others' runs.
class Chunks {
public:
  Chunks(SharedGrid &G, Int Threads, Int MaxPieces) : G(G) {
    Int Wanted = min(Threads * PiecesPerThread, MaxPieces);
    for (Int Row = 0; Row < G.Band.Rank; ++Row)
      if (isParallel(Row)) {
        G.divide(Row, min(G.Tiles.Rows[Row].Count, divideUp(Wanted, Count)));
        Count *= G.Pieces[Row];
      }
    // Smaller tiles lose reuse, so even work is cut only until it divides.
    bool IsEven = Count < Wanted && G.fillsItsBox();
    while (Count < Wanted && !(IsEven && Count % Threads == 0))
      if (!addPiece())
        break;
    Runs = min(min(Threads, Count), MaxCounters);
    for (Int Run = 0; Run < Runs; ++Run)
      Left[Run].Value = (Count * Run / Runs) << 32 | Count * (Run + 1) / Runs;
  }

  Int usefulThreads() const { return Count; }

  void work(Int Thread) {
    TileWalker Walker = G.makeWalker(Thread);
    for (Int Step = 0; Step < Runs; ++Step) {
      Counter &Run = Left[(Thread + Step) % Runs];
      for (Int Chunk; (Chunk = take(Run, Step == 0)) >= 0;) {
        for (Int Row = G.Band.Rank - 1; Row >= 0; --Row) {
          Int Piece = Chunk % G.Pieces[Row];
          Chunk /= G.Pieces[Row];
          G.select(Walker, Row, Piece, Piece + 1);
        }
        Walker.run();
      }
    }
  }

private:
  bool isParallel(Int Row) const { return G.Band.ParallelRows >> Row & 1; }

  /// Cuts the parallel row with the longest pieces once more, if it can.
  bool addPiece() {
    Int Best = -1, BestLength = 1;
    for (Int Row = 0; Row < G.Band.Rank; ++Row) {
      Int Length = divideUp(G.Tiles.Rows[Row].grains(), G.Pieces[Row]);
      if (isParallel(Row) && Length > BestLength) {
        Best = Row;
        BestLength = Length;
      }
    }
    if (Best < 0)
      return false;
    Count += Count / G.Pieces[Best];
    G.divide(Best, G.Pieces[Best] + 1);
    return true;
  }

  /// Returns a chunk from either end of \p Run, or -1 if none is left.
  static Int take(Counter &Run, bool FromFront) {
    Int Old = __atomic_load_n(&Run.Value, __ATOMIC_RELAXED);
    while (true) {
      Int Begin = Old >> 32, End = Old & 0xffffffff;
      if (Begin == End)
        return -1;
      Int New = FromFront ? Old + (Int(1) << 32) : Old - 1;
      if (__atomic_compare_exchange_n(&Run.Value, &Old, New, true,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return FromFront ? Begin : End - 1;
    }
  }

  SharedGrid &G;
  Int Count = 1, Runs;
  /// The chunks left in each run, as Begin << 32 | End.
  Counter Left[MaxCounters];
};

/// Strips of one row, handed out in order and walked in stages along a second
/// row. A stage waits for the same stage of the strip before. Whoever holds
/// that strip is running, so any number of threads makes progress.
class Pipeline {
public:
  Pipeline(SharedGrid &G, Int Threads, Int MaxPieces) : G(G) {
    // Keeps the stamps within 64 bits.
    MaxPieces = min(MaxPieces, Int(1) << 30);
    Int WantedStages = Threads * PiecesPerThread;
    StripRow = chooseRow(Threads, -1);
    StageRow = chooseRow(WantedStages, StripRow);
    if (StageRow < 0)
      return;
    Int Strips = G.Tiles.Rows[StripRow].Count;
    if (Strips < Threads * PiecesPerThread)
      Strips = divideUp(Strips, Threads) * Threads;
    G.divide(StripRow, min(Strips, max(Threads, MaxPieces / WantedStages)));
    Int Stages = max(G.Tiles.Rows[StageRow].Count, WantedStages);
    G.divide(StageRow, min(Stages, MaxPieces / G.Pieces[StripRow]));
    for (Counter &C : Progress)
      C = {0, -1};
  }

  Int usefulThreads() const {
    return StageRow < 0 ? 1 : min(min(strips(), stages()), MaxCounters);
  }

  void work(Int Thread) {
    TileWalker Walker = G.makeWalker(Thread);
    while (true) {
      Int Strip = __atomic_fetch_add(&NextStrip.Value, 1, __ATOMIC_ACQ_REL);
      if (Strip >= strips())
        return;
      G.select(Walker, StripRow, Strip, Strip + 1);
      runStages(Walker, Strip, 0, stages());
      awaitPrevious(Strip, stages() + 1);
      publish(Strip, stages() + 1);
    }
  }

private:
  Int strips() const { return G.Pieces[StripRow]; }
  Int stages() const { return G.Pieces[StageRow]; }

  /// The outermost row but \p Taken with \p Wanted tiles, else the one that can
  /// be cut finest; -1 if none can be cut.
  Int chooseRow(Int Wanted, Int Taken) const {
    Int Best = -1, BestGrains = 1;
    for (Int Row = 0; Row < G.Band.Rank; ++Row) {
      const Partition &P = G.Tiles.Rows[Row];
      if (Row == Taken)
        continue;
      if (P.Count >= Wanted)
        return Row;
      if (P.grains() > BestGrains) {
        Best = Row;
        BestGrains = P.grains();
      }
    }
    return Best;
  }

  void runStages(TileWalker &Walker, Int Strip, Int Begin, Int End) {
    G.select(Walker, StageRow, Begin, End);
    if (Walker.classify() == Empty)
      return;
    if (End - Begin > 1) {
      Int Middle = Begin + (End - Begin) / 2;
      runStages(Walker, Strip, Begin, Middle);
      return runStages(Walker, Strip, Middle, End);
    }
    awaitPrevious(Strip, End);
    Walker.run();
    publish(Strip, End);
  }

  /// Says that \p Strip and all before it have run \p Done stages; one more
  /// than there are means that their threads have let go of them. Strips end in
  /// order and there are no more threads than counters, so a counter is free
  /// when a later strip comes to it, and its stamps only grow.
  Int stamp(Int Strip, Int Done) const { return Strip * (stages() + 1) + Done; }

  void publish(Int Strip, Int Done) {
    Progress[Strip % MaxCounters].publish(stamp(Strip, Done));
  }

  void awaitPrevious(Int Strip, Int Done) {
    if (Strip > 0)
      Progress[(Strip - 1) % MaxCounters].await(stamp(Strip - 1, Done));
  }

  SharedGrid &G;
  Int StripRow, StageRow;
  Counter NextStrip = {0};
  Counter Progress[MaxCounters];
};

} // namespace

/// Returns false, having run nothing, if the band has work for only one thread.
template <typename Sharing>
static bool share(SharedGrid &G, Int Threads, Int MaxPieces) {
  Sharing Job(G, Threads, MaxPieces);
  Threads = min(Threads, Job.usefulThreads());
  if (Threads < 2)
    return false;
  runOnTeam(
      Threads,
      [](void *Job, Int Thread, Int) {
        static_cast<Sharing *>(Job)->work(Thread);
      },
      &Job);
  return true;
}

void isochron_run_tiles_threaded(const TileBand *Band, const void *Frame,
                                 const Box *Bounds, const Workspace *Space,
                                 Int Cycles) {
  Int Threads = min(Space->Threads, Cycles / CyclesPerThread);
  if (Threads > 1 && !isEmpty(*Band, *Bounds)) {
    if (runSliding(*Band, Frame, *Bounds, *Space, Cycles))
      return;
    SharedGrid G(*Band, Frame, *Bounds, *Space);
    Int MaxPieces = Cycles / CyclesPerPiece;
    if (Band->ParallelRows
            ? share<Chunks>(G, Threads, MaxPieces)
            : share<Pipeline>(G, countLockstepThreads(*Space, Cycles),
                              MaxPieces))
      return;
  }
  isochron_run_tiles(Band, Frame, Bounds, Space->Private);
}

} // namespace isochron::runtime
