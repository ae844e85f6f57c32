/// \file
/// The members of Memory that move jammed rows as blocks, and transpose them.
#include "Memory.h"
#include "Transpose.h"

using namespace isochron;
using namespace llvm;

/// \p Rows by address if they form a block that is worth transposing, else
/// none.
SmallVector<Location, 8> Memory::sortBlock(ArrayRef<Location> Rows) const {
  const Location &First = Rows.front();
  if (Rows.size() < 2 || Rows.size() > Values.Current.Lanes ||
      !isPowerOf2_64(Rows.size()) || First.Subscripts.empty() ||
      any_of(First.Subscripts, [](auto &S) { return S.isIrregular(); }) ||
      all_of(drop_end(First.Subscripts),
             [](auto &S) { return S.isUniform(); }) ||
      First.Binding.Dimensions.back().LoadsPointer ||
      strideInElements({nullptr, First.Binding.Dimensions.back().ByteStride},
                       First.Element) != 1)
    return {};
  SmallVector<Location, 8> Block(Rows);
  if (Rows[1].Subscripts.back().Constant < First.Subscripts.back().Constant)
    std::reverse(Block.begin(), Block.end());
  Location Expected = Block.front();
  for (const Location &Row : Block) {
    if (!coincide(Row, Expected))
      return {};
    ++Expected.Subscripts.back().Constant;
  }
  return Block;
}

void Memory::loadAcross(ArrayRef<Location> Rows) {
  SmallVector<Location, 8> Block = sortBlock(Rows);
  if (Block.empty() || any_of(Cells, [&](const KnownCell &Cell) {
        return coincide(Cell.Where, Block[1]);
      }))
    return;
  for (const Location &Row : Block)
    noteRead(Row);
  const Location &First = Block.front();
  Address At = addressOf(First, nullptr);
  unsigned Lanes = Values.Current.Lanes, Width = Block.size();
  SmallVector<Value *, 16> Lines;
  for (unsigned Lane = 0; Lane < Lanes; ++Lane) {
    Value *Line = laneAddress(First, At, Lane);
    prefetchRow(First, Line, coincide(First, Rows.front()) ? 1 : -1);
    Lines.push_back(
        tag(B.CreateAlignedLoad(FixedVectorType::get(First.Element, Width),
                                Line, First.Binding.Alignment),
            First.Array));
  }
  for (auto [Row, Column] : zip(Block, toColumns(B, Lines)))
    Cells.push_back({Row, nullptr, Column});
}

void Memory::storeAcross(ArrayRef<Location> Rows) {
  SmallVector<Location, 8> Block = sortBlock(Rows);
  SmallVector<KnownCell *, 8> Stored;
  for (const Location &Row : Block)
    for (KnownCell &Cell : Cells)
      if (!Cell.Unread.empty() && !Cell.Mask && coincide(Cell.Where, Row))
        Stored.push_back(&Cell);
  if (Block.empty() || Stored.size() != Block.size())
    return;
  SmallVector<Value *, 8> Columns;
  for (KnownCell *Cell : Stored) {
    eraseAll(Cell->Unread);
    Columns.push_back(Values.splat(Cell->Content));
  }
  const Location &First = Block.front();
  Address At = addressOf(First, nullptr);
  for (auto [Lane, Line] : enumerate(toLines(B, Columns)))
    tag(B.CreateAlignedStore(Line, laneAddress(First, At, Lane),
                             First.Binding.Alignment),
        First.Array);
}
