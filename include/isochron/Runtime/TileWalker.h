/// \file
/// Lays a grid of tiles over a box and runs the tiles that hold instances. Like
/// the rest of the runtime, it uses no system header.
#ifndef ISOCHRON_RUNTIME_TILEWALKER_H
#define ISOCHRON_RUNTIME_TILEWALKER_H

#include "isochron/Runtime/Tiles.h"

namespace isochron::runtime {

inline Int min(Int A, Int B) { return A < B ? A : B; }
inline Int max(Int A, Int B) { return A < B ? B : A; }
inline Int divideUp(Int A, Int B) { return (A + B - 1) / B; }

/// Cuts [Low, High] into Count pieces, on multiples of Grain from Low. They
/// differ by at most one grain, and the longer ones come last, so that the
/// incomplete grain at the end does not stand alone.
struct Partition {
  Int Low, High, Grain, Count;

  /// Takes a finer grain than \p Grain if that would leave a piece empty.
  static Partition evenly(Int Low, Int High, Int Grain, Int Count);

  Int grains() const { return divideUp(High - Low + 1, Grain); }
  /// Of all pieces but the last.
  Int shortestPiece() const { return grains() / Count * Grain; }

  /// Where piece \p Which starts; start(Count) is just past the end.
  Int start(Int Which) const;
};

/// The tiles along each row of a band.
struct Grid {
  Partition Rows[MaxTileRank];

  /// The fewest tiles that cover \p Bounds, which is not empty.
  Grid(const TileBand &Band, const Box &Bounds);
};

bool isEmpty(const TileBand &Band, const Box &Bounds);

/// One thread's view of a grid: a range of tiles in each row, at first all.
class TileWalker {
public:
  TileWalker(const TileBand &Band, const void *Frame, const Grid &Tiles,
             char *Private);

  /// Narrows or widens \p Row to the tiles [Begin, End).
  void select(Int Row, Int Begin, Int End);

  BoxKind classify() const { return Band.Classify(Frame, &Current); }

  /// Runs the selected tiles in lexicographic order.
  void run() { runRows(0, classify()); }

private:
  struct Range {
    Int Begin, End;
  };
  /// A cut of the current box: the upper half starts at Middle.
  struct Cut {
    Int Row, Middle;
    BoxKind Lower, Upper;

    bool settlesAHalf() const { return Lower != General || Upper != General; }
  };

  void runRows(Int Row, BoxKind Kind);
  void runTile(BoxKind Kind);
  bool isWorthMaking(const Cut &First);
  bool findCut(Cut &Best);
  Cut cutAt(Int Row, Int Middle);

  const TileBand &Band;
  const void *Frame;
  const Grid &Tiles;
  char *Private;
  Range Selected[MaxTileRank];
  Box Current;
};

} // namespace isochron::runtime

#endif
