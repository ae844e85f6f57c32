#include "isochron/Runtime/TileWalker.h"

namespace isochron::runtime {

Partition Partition::evenly(Int Low, Int High, Int Grain, Int Count) {
  Partition P = {Low, High, Grain, Count};
  while (P.Grain > 1 && P.grains() < Count)
    P.Grain /= 2;
  return P;
}

Int Partition::start(Int Which) const {
  Int Grains = grains();
  Int ShortPieces = Count - Grains % Count;
  Int Before = Which * (Grains / Count) + max(0, Which - ShortPieces);
  return min(Low + Before * Grain, High + 1);
}

Grid::Grid(const TileBand &Band, const Box &Bounds) {
  for (Int Row = 0; Row < Band.Rank; ++Row) {
    Partition &P = Rows[Row];
    Int Size = Band.Size[Row];
    P = {Bounds.Low[Row], Bounds.High[Row], min(Band.Grain[Row], Size), 1};
    Int Extent = P.High - P.Low + 1;
    if (Extent > Size)
      P.Count = divideUp(P.grains(), Size / P.Grain);
  }
}

bool isEmpty(const TileBand &Band, const Box &Bounds) {
  for (Int Row = 0; Row < Band.Rank; ++Row)
    if (Bounds.Low[Row] > Bounds.High[Row])
      return true;
  return false;
}

TileWalker::TileWalker(const TileBand &Band, const void *Frame,
                       const Grid &Tiles, char *Private)
    : Band(Band), Frame(Frame), Tiles(Tiles), Private(Private) {
  for (Int Row = 0; Row < Band.Rank; ++Row) {
    const Partition &P = Tiles.Rows[Row];
    Selected[Row] = {0, P.Count};
    Current.Low[Row] = P.Low;
    Current.High[Row] = P.High;
  }
}

void TileWalker::select(Int Row, Int Begin, Int End) {
  if (Begin != Selected[Row].Begin)
    Current.Low[Row] = Tiles.Rows[Row].start(Begin);
  if (End != Selected[Row].End)
    Current.High[Row] = Tiles.Rows[Row].start(End) - 1;
  Selected[Row] = {Begin, End};
}

/// Halving the outermost row that still spans several tiles keeps the order
/// lexicographic, and drops an empty stretch in a logarithmic number of tests.
void TileWalker::runRows(Int Row, BoxKind Kind) {
  if (Kind == Empty)
    return;
  while (Row < Band.Rank && Selected[Row].End - Selected[Row].Begin == 1)
    ++Row;
  if (Row == Band.Rank)
    return runTile(Kind);

  auto [Begin, End] = Selected[Row];
  Int Middle = Begin + (End - Begin) / 2;
  // A part of a Fast box may still be empty, so each half is tested.
  select(Row, Begin, Middle);
  runRows(Row, classify());
  select(Row, Middle, End);
  runRows(Row, classify());
  select(Row, Begin, End);
}

void TileWalker::runTile(BoxKind Kind) {
  if (Kind == Empty)
    return;
  if (Kind == Fast && Band.RunFast)
    return Band.RunFast(Frame, &Current, Private);
  Cut C;
  if (!Band.RunFast || !findCut(C))
    return Band.RunGeneral(Frame, &Current, Private);

  Int Low = Current.Low[C.Row], High = Current.High[C.Row];
  Current.High[C.Row] = C.Middle - 1;
  runTile(C.Lower);
  Current.Low[C.Row] = C.Middle;
  Current.High[C.Row] = High;
  runTile(C.Upper);
  Current.Low[C.Row] = Low;
}

TileWalker::Cut TileWalker::cutAt(Int Row, Int Middle) {
  Int Low = Current.Low[Row], High = Current.High[Row];
  Current.High[Row] = Middle - 1;
  BoxKind Lower = classify();
  Current.Low[Row] = Middle;
  Current.High[Row] = High;
  BoxKind Upper = classify();
  Current.Low[Row] = Low;
  return {Row, Middle, Lower, Upper};
}

/// Whether a second cut, after \p First, can settle a corner of the box. If
/// not, the first would only make the parts smaller.
bool TileWalker::isWorthMaking(const Cut &First) {
  Box Whole = Current;
  bool Settles = false;
  for (Int Side = 0; Side < 2; ++Side) {
    Current.Low[First.Row] = Side ? First.Middle : Whole.Low[First.Row];
    Current.High[First.Row] = Side ? Whole.High[First.Row] : First.Middle - 1;
    for (Int Row = 0; Row < Band.Rank && !Settles; ++Row) {
      Int Quarter = (Whole.High[Row] - Whole.Low[Row] + 1) / 4;
      Settles = Row != First.Row && Quarter > 0 &&
                (cutAt(Row, Whole.Low[Row] + Quarter).Lower != General ||
                 cutAt(Row, Whole.High[Row] + 1 - Quarter).Upper != General);
    }
  }
  Current = Whole;
  return Settles;
}

/// Prefers a cut that settles a half, then the row that is longest for its
/// MinSize.
bool TileWalker::findCut(Cut &Best) {
  Int BestRoom = 0;
  for (Int Row = 0; Row < Band.Rank; ++Row) {
    Int Extent = Current.High[Row] - Current.Low[Row] + 1;
    Int Grain = Extent > Band.Grain[Row] ? Band.Grain[Row] : 1;
    Int Grains = divideUp(Extent, Grain);
    Int Room = Grains / divideUp(Band.MinSize[Row], Grain);
    bool BestSettles = BestRoom && Best.settlesAHalf();
    if (Room < 2 || (BestSettles && Room <= BestRoom))
      continue;
    Cut C = cutAt(Row, Current.Low[Row] + Grains / 2 * Grain);
    if (C.settlesAHalf() ||
        (!BestSettles && Room > BestRoom && isWorthMaking(C))) {
      Best = C;
      BestRoom = Room;
    }
  }
  return BestRoom != 0;
}

void isochron_run_tiles(const TileBand *Band, const void *Frame,
                        const Box *Bounds, char *Private) {
  if (isEmpty(*Band, *Bounds))
    return;
  Grid Tiles(*Band, *Bounds);
  TileWalker(*Band, Frame, Tiles, Private).run();
}

} // namespace isochron::runtime
