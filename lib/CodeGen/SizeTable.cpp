#include "SizeTable.h"
#include "Workspace.h"
#include "isochron/Lift/Branches.h"
#include "isochron/Runtime/TileSizes.h"

using namespace isochron;
using namespace llvm;

/// For each band, the rows that a buffer on the stack follows.
static DenseMap<const PlanNode *, uint64_t>
findCappedRows(const Program &Code) {
  DenseMap<const PlanNode *, uint64_t> Capped;
  for (auto [Storage, Tiles] : Code.TilesAround)
    for (const Buffer::Dimension &Dim : Storage->Dimensions)
      if (Storage->Place == Buffer::Stack &&
          Dim.Origin == Buffer::Dimension::Tile)
        Capped[Tiles] |= uint64_t(1) << Dim.TileRow;
  return Capped;
}

SizeTable::SizeTable(IRBuilderBase &B, const Program &Code,
                     const Machine &Target)
    : B(B), Code(Code) {
  if (Code.Resizable.empty())
    return;
  SmallVector<Constant *> Fields = {
      B.getInt64(runtime::Once::Untouched), B.getInt64(Target.L1Bytes),
      B.getInt64(Target.L2Bytes), B.getInt64(Code.Resizable.size())};
  DenseMap<const PlanNode *, uint64_t> Capped = findCappedRows(Code);
  for (const PlanNode *Tiles : Code.Resizable) {
    appendPerRow(B, Fields, *Tiles, &TileExtent::Size);
    appendPerRow(B, Fields, *Tiles, &TileExtent::Grain);
    Fields.append({B.getInt64(findRows(*Tiles, &TileExtent::FollowsCache)),
                   B.getInt64(Capped.lookup(Tiles)),
                   B.getInt64(Tiles->CacheLevel)});
  }
  GlobalVariable *Table = emitRecord(B, ".sizes", Fields);
  Table->setConstant(false);
  size_t Offset = sizeof(runtime::NestSizes);
  for (const PlanNode *Tiles : Code.Resizable) {
    Addresses[Tiles] =
        cast<Constant>(B.CreatePtrAdd(Table, B.getInt64(Offset)));
    Offset += sizeof(runtime::TileSizes);
  }
  assert(Offset == 8 * Fields.size());
  callRuntime(B, "isochron_fit_tiles", B.getVoidTy(), Table);
}

Constant *SizeTable::addressOf(const PlanNode &Tiles) const {
  if (Constant *Fitted = Addresses.lookup(&Tiles))
    return Fitted;
  SmallVector<Constant *> Sizes;
  appendPerRow(B, Sizes, Tiles, &TileExtent::Size);
  return emitRecord(B, ".sizes", Sizes);
}

SmallVector<Value *> SizeTable::loadFor(const Buffer &Storage) const {
  const PlanNode *Tiles = Code.TilesAround.lookup(&Storage);
  SmallVector<Value *> Sizes;
  if (Tiles && Tiles->IsResizable && Storage.Place != Buffer::Stack)
    for (unsigned Row = 0; Row < Tiles->Rows.size(); ++Row)
      Sizes.push_back(B.CreateLoad(
          B.getInt64Ty(),
          B.CreateConstGEP1_64(B.getInt64Ty(), addressOf(*Tiles), Row)));
  return Sizes;
}
