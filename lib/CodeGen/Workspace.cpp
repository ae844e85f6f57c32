#include "Workspace.h"
#include "isochron/Lift/Branches.h"
#include "isochron/Runtime/Tiles.h"
#include "llvm/IR/Module.h"

using namespace isochron;
using namespace llvm;

namespace {
constexpr int64_t LineBytes = 64;
/// Sizes stop growing here, where no allocation succeeds and no sum overflows.
constexpr int64_t TooLarge = int64_t(1) << 50;
} // namespace

GlobalVariable *isochron::emitRecord(IRBuilderBase &B, StringRef Suffix,
                                     ArrayRef<Constant *> Fields) {
  Function &User = *B.GetInsertBlock()->getParent();
  Constant *Record = ConstantStruct::getAnon(B.getContext(), Fields);
  auto *Global = new GlobalVariable(*User.getParent(), Record->getType(), true,
                                    GlobalValue::PrivateLinkage, Record,
                                    User.getName() + Suffix);
  Global->setAlignment(Align(8));
  return Global;
}

void isochron::appendPerRow(IRBuilderBase &B,
                            SmallVectorImpl<Constant *> &Fields,
                            const PlanNode &Tiles,
                            int64_t TileExtent::*Length) {
  for (unsigned Row = 0; Row < runtime::MaxTileRank; ++Row)
    Fields.push_back(B.getInt64(
        Row < Tiles.Extents.size() ? Tiles.Extents[Row].*Length : 1));
}

static Value *emitBoundedProduct(IRBuilderBase &B, Value *L, Value *R) {
  Type *Wide = B.getInt128Ty();
  Value *Product = B.CreateMul(B.CreateZExt(L, Wide), B.CreateZExt(R, Wide));
  Value *Limit = ConstantInt::get(Wide, TooLarge);
  return B.CreateTrunc(
      B.CreateSelect(B.CreateICmpULT(Product, Limit), Product, Limit),
      L->getType());
}

/// An odd number of lines, so that rows fall in different sets of a cache.
static Value *emitPadded(IRBuilderBase &B, Value *Bytes) {
  Value *Lines =
      B.CreateAnd(B.CreateAdd(Bytes, B.getInt64(LineBytes - 1)), -LineBytes);
  return B.CreateOr(Lines, LineBytes);
}

Value *isochron::emitLayout(IRBuilderBase &B, Evaluator &Values,
                            const Buffer &Storage, BufferLayout &Layout,
                            ArrayRef<Value *> TileSizes) {
  unsigned Rank = Storage.Dimensions.size();
  Layout.Shape.Alignment = commonAlignment(Align(8), Storage.ElementBytes);
  Layout.Shape.Dimensions.resize(Rank);
  Layout.Origins.resize(Rank);
  Value *Bytes = B.getInt64(Storage.ElementBytes);
  auto Lay = [&](unsigned Which) {
    const Buffer::Dimension &Dim = Storage.Dimensions[Which];
    Value *Extent = B.getInt64(Dim.Extent);
    if (Dim.Origin == Buffer::Dimension::Tile && !TileSizes.empty())
      Extent = TileSizes[Dim.TileRow];
    if (Dim.Origin == Buffer::Dimension::Whole) {
      Layout.Origins[Which] = Values.emit(Dim.Bounds.Low);
      Value *Span =
          B.CreateSub(Values.emit(Dim.Bounds.High), Layout.Origins[Which]);
      Extent =
          B.CreateAdd(B.CreateSelect(B.CreateIsNeg(Span), B.getInt64(0), Span),
                      B.getInt64(1));
    }
    Layout.Shape.Dimensions[Which].ByteStride = Bytes;
    Bytes = emitBoundedProduct(B, Bytes, Extent);
  };
  if (Rank == 0)
    return Bytes;
  Lay(Storage.Innermost);
  if (Storage.Place != Buffer::Stack)
    Bytes = B.CreateSelect(B.CreateICmpULT(Bytes, B.getInt64(LineBytes)), Bytes,
                           emitPadded(B, Bytes));
  for (unsigned Which = Rank; Which-- > 0;)
    if (Which != Storage.Innermost)
      Lay(Which);
  return Bytes;
}

Workspace isochron::emitAcquire(IRBuilderBase &B, NestContext &Nest,
                                Evaluator &Values, const SizeTable &Sizes,
                                Value *Cycles, int64_t LeastThreads,
                                BasicBlock *Bail) {
  Value *SharedBytes = B.getInt64(0), *PrivateBytes = B.getInt64(0);
  bool IsNeeded = Nest.Code.IsThreaded;
  for (const Buffer &Storage : Nest.Code.Buffers) {
    BufferLayout &Layout = Nest.Layouts[&Storage];
    Value *Bytes =
        emitLayout(B, Values, Storage, Layout, Sizes.loadFor(Storage));
    if (Storage.Place == Buffer::Stack)
      continue;
    Value *&Total =
        Storage.Place == Buffer::Shared ? SharedBytes : PrivateBytes;
    Layout.Offset = Total;
    Total = B.CreateAdd(Total, emitPadded(B, Bytes));
    IsNeeded = true;
  }
  if (!IsNeeded)
    return {nullptr, ConstantPointerNull::get(B.getPtrTy())};

  Value *Record = emitSlot(
      B, ArrayType::get(B.getInt64Ty(), sizeof(runtime::Workspace) / 8));
  Value *Threads =
      Cycles ? callRuntime(B, "isochron_count_threads", B.getInt64Ty(), Cycles)
             : B.getInt64(1);
  if (Cycles && LeastThreads > 1)
    continueIf(B, B.CreateICmpSGE(Threads, B.getInt64(LeastThreads)), Bail);
  Value *Acquired = callRuntime(B, "isochron_acquire", B.getInt64Ty(),
                                {Record, SharedBytes, PrivateBytes, Threads});
  continueIf(B, B.CreateIsNotNull(Acquired), Bail);
  auto Field = [&](size_t Offset) {
    return B.CreateLoad(B.getPtrTy(),
                        B.CreatePtrAdd(Record, B.getInt64(Offset)));
  };
  Nest.SharedArea = Field(offsetof(runtime::Workspace, Shared));
  return {Record, Field(offsetof(runtime::Workspace, Private))};
}

void isochron::emitRelease(IRBuilderBase &B, const Workspace &Space) {
  if (Space.Record)
    callRuntime(B, "isochron_release", B.getVoidTy(), Space.Record);
}
