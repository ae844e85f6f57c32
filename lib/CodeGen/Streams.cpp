/// \file
/// The members of Memory that keep rows streaming: prefetches and alignment.
#include "Memory.h"

using namespace isochron;
using namespace llvm;

void Memory::prefetch(Value *Pointer) {
  B.CreateIntrinsic(Intrinsic::prefetch, B.getPtrTy(),
                    {Pointer, /*Write=*/B.getInt32(0),
                     /*Locality=*/B.getInt32(3), /*Data=*/B.getInt32(1)});
}

/// The processor's own prefetcher stops at each page. \p Pointer is the address
/// of \p Now, which moves along its row in the direction of \p Stride.
void Memory::prefetchRow(const Location &Now, Value *Pointer, int64_t Stride) {
  constexpr int64_t LinesAhead = 8;
  if (!Now.IsPrefetched || Stride == 0 || std::abs(Stride) > WidestInterleaving)
    return;
  int64_t PerLine =
      Target.LineBytes /
      B.GetInsertBlock()->getDataLayout().getTypeStoreSize(Now.Element);
  auto IsInSameLine = [&](const KnownCell &Cell) {
    const Location &Seen = Cell.Where;
    return Seen.Array == Now.Array &&
           equal(drop_end(Seen.Subscripts), drop_end(Now.Subscripts)) &&
           std::abs(Seen.Subscripts.back().Constant -
                    Now.Subscripts.back().Constant) < PerLine;
  };
  if (none_of(Cells, IsInSameLine))
    prefetch(B.CreatePtrAdd(
        Pointer,
        B.getInt64((Stride < 0 ? -1 : 1) * LinesAhead * Target.LineBytes)));
}

void Memory::prefetchNext(Location Now) {
  if (any_of(Now.Binding.Dimensions, [](auto &D) { return D.LoadsPointer; }))
    return;
  for (Linear &Subscript : Now.Subscripts)
    Subscript.Constant += Subscript.PerLane * Values.Current.Lanes *
                          static_cast<int64_t>(Values.Current.Masks.size());
  Address At = addressOf(Now, nullptr);
  if (strideInElements(At, Now.Element) == 1)
    prefetch(At.Pointer);
}

Value *Memory::countUnalignedLanes(const Location &At) {
  Address First = addressOf(At, nullptr);
  if (strideInElements(First, At.Element) != 1)
    return nullptr;
  Value *Elements =
      B.CreateUDiv(B.CreateNeg(B.CreatePtrToInt(First.Pointer, B.getInt64Ty())),
                   First.LaneStride);
  return B.CreateURem(Elements, B.getInt64(Values.Current.Lanes));
}
