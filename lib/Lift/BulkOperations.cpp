#include "Scratch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// The type with which the rest of the nest accesses the operands of \p Bulk
/// or, failing that, the widest integer that its alignment suggests.
static Type *chooseElement(const MemIntrinsic &Bulk, const Scratch &Nest) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Bulk.getRawDest(), Objects, nullptr, 0);
  if (const auto *Copy = dyn_cast<MemTransferInst>(&Bulk))
    getUnderlyingObjects(Copy->getRawSource(), Objects, nullptr, 0);
  unsigned ZeroBits =
      computeKnownBits(Bulk.getLength(), Nest.layout()).countMinTrailingZeros();
  uint64_t Divisor = uint64_t(1) << std::min(ZeroBits, 3U);

  // That of std::copy, between two pointers to elements.
  using namespace PatternMatch;
  bool IsDistance =
      match(Bulk.getLength(), m_Sub(m_PtrToInt(m_Value()), m_Value()));

  for (BasicBlock *BB : Nest.Order)
    for (const Instruction &I : *BB) {
      if (!isa<LoadInst, StoreInst>(I))
        continue;
      Type *T = getLoadStoreType(&I);
      SmallVector<const Value *> Accessed;
      getUnderlyingObjects(getLoadStorePointerOperand(&I), Accessed, nullptr,
                           0);
      if (!T->isPointerTy() && is_contained(Objects, Accessed.front()) &&
          isPowerOf2_32(T->getScalarSizeInBits()) &&
          T->getScalarSizeInBits() >= 8 &&
          (IsDistance || Divisor % Nest.layout().getTypeAllocSize(T) == 0))
        return T;
    }
  uint64_t Bytes = std::min(Divisor, Bulk.getDestAlign().valueOrOne().value());
  return IntegerType::get(Bulk.getContext(), 8 * Bytes);
}

static Value *emitElement(IRBuilderBase &B, MemIntrinsic &Bulk, Type *Element,
                          Value *Index) {
  unsigned Bits = Element->getPrimitiveSizeInBits();
  if (auto *Copy = dyn_cast<MemTransferInst>(&Bulk))
    return B.CreateAlignedLoad(
        Element, B.CreateGEP(Element, Copy->getRawSource(), Index),
        commonAlignment(Copy->getSourceAlign().valueOrOne(), Bits / 8));
  Value *Byte =
      B.CreateZExt(cast<MemSetInst>(Bulk).getValue(), B.getIntNTy(Bits));
  return B.CreateBitCast(
      B.CreateMul(Byte, B.getInt(APInt::getSplat(Bits, APInt(8, 1)))), Element);
}

static void expand(MemIntrinsic &Bulk, Type *Element, Scratch &Nest) {
  unsigned Bytes = Element->getPrimitiveSizeInBits() / 8;
  BasicBlock *Before = Bulk.getParent();
  BasicBlock *After = Before->splitBasicBlock(&Bulk);
  auto NewBlock = [&] {
    return BasicBlock::Create(Bulk.getContext(), "", Before->getParent());
  };
  BasicBlock *Header = NewBlock(), *Body = NewBlock();
  Before->getTerminator()->setSuccessor(0, Header);

  IRBuilder<> B(Before->getTerminator());
  B.SetCurrentDebugLocation(Bulk.getDebugLoc());
  Value *Count = B.CreateZExtOrTrunc(Bulk.getLength(), B.getInt64Ty());
  if (computeKnownBits(Count, Nest.layout()).countMinTrailingZeros() <
      Log2_32(Bytes))
    B.CreateAssumption(B.CreateIsNull(B.CreateAnd(Count, Bytes - 1)));
  if (Bytes > 1)
    Count = B.CreateLShr(Count, Log2_32(Bytes), "", /*isExact=*/true);
  B.SetInsertPoint(Header);
  PHINode *Index = B.CreatePHI(B.getInt64Ty(), 2);
  B.CreateCondBr(B.CreateICmpULT(Index, Count), Body, After);

  B.SetInsertPoint(Body);
  Value *Stored = emitElement(B, Bulk, Element, Index);
  StoreInst *Store = B.CreateAlignedStore(
      Stored, B.CreateGEP(Element, Bulk.getRawDest(), Index),
      commonAlignment(Bulk.getDestAlign().valueOrOne(), Bytes));
  if (isa<MemMoveInst>(Bulk))
    Nest.Moves.push_back(Store);
  Index->addIncoming(B.getInt64(0), Before);
  Index->addIncoming(B.CreateNSWAdd(Index, B.getInt64(1)), Body);
  B.CreateBr(Header);
  Bulk.eraseFromParent();
}

void lift::expandBulkOperations(Scratch &Nest) {
  SmallVector<std::pair<MemIntrinsic *, Type *>> Found;
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB)
      if (auto *Bulk = dyn_cast<MemIntrinsic>(&I))
        Found.emplace_back(Bulk, chooseElement(*Bulk, Nest));
  for (auto [Bulk, Element] : Found)
    expand(*Bulk, Element, Nest);
  Nest.updateAnalyses();
}
