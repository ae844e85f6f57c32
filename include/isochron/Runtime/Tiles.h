/// \file
/// What generated code calls to get buffers and to walk tiles. It is compiled
/// to bitcode and linked into each module that needs it, so programs need no
/// library of ours. It includes no header: one bitcode serves every 64-bit
/// target.
#ifndef ISOCHRON_RUNTIME_TILES_H
#define ISOCHRON_RUNTIME_TILES_H

namespace isochron::runtime {

using Int = long long;

constexpr int MaxTileRank = 8;
/// Stands for the cycles of a nest that is forced to use every thread.
constexpr Int Unlimited = __LONG_LONG_MAX__;

/// Bounds are inclusive.
struct Box {
  Int Low[MaxTileRank];
  Int High[MaxTileRank];
};

enum BoxKind : Int {
  Empty,   ///< Holds no instance.
  General, ///< Needs the general variant.
  Fast,    ///< May run the fast variant, and so may every part of it.
};

/// A PlanNode::Tiles node. Every field is 64 bits wide.
struct TileBand {
  Int Rank;
  Int ParallelRows; ///< One bit per row.
  /// If Drift is not zero, the data moves that far along SlidingRow in each
  /// step of the first row.
  Int SlidingRow, Drift;
  const Int *Size;
  Int MinSize[MaxTileRank];
  Int Grain[MaxTileRank];
  BoxKind (*Classify)(const void *Frame, const Box *);
  void (*RunGeneral)(const void *Frame, const Box *, char *Private);
  /// Null if there is no fast variant.
  void (*RunFast)(const void *Frame, const Box *, char *Private);
};

/// The buffers of one run of a nest, each aligned to 64 bytes.
struct Workspace {
  char *Shared;
  char *Private; ///< The calling thread's; the other threads' follow.
  Int PrivateBytes;
  Int Threads;
  void *Allocation;

  char *privateOf(Int Thread) const { return Private + Thread * PrivateBytes; }
};

extern "C" {

/// The number of threads that may work on a nest started from here, which
/// would take one thread \p Cycles. It is 1 until the nests of the module have
/// together had enough work to repay starting the OpenMP runtime.
Int isochron_count_threads(Int Cycles);

/// Fills in \p Space; returns 0 if the memory cannot be had or a size is
/// negative. Leaves errno alone.
Int isochron_acquire(Workspace *Space, Int SharedBytes, Int PrivateBytes,
                     Int Threads);
void isochron_release(Workspace *Space);

/// Cuts \p Bounds into tiles no larger than the band's sizes and runs those
/// that are not empty, each after all that are nowhere ahead of it.
void isochron_run_tiles(const TileBand *Band, const void *Frame,
                        const Box *Bounds, char *Private);

/// The same on the workspace's threads, if \p Cycles of work repay them.
void isochron_run_tiles_threaded(const TileBand *Band, const void *Frame,
                                 const Box *Bounds, const Workspace *Space,
                                 Int Cycles);
}

} // namespace isochron::runtime

#endif
