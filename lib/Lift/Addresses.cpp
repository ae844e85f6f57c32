/// \file
/// The part of the Evaluator that reads pointers.
#include "Evaluator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

constexpr unsigned MaxPlanes = 8;

Form Evaluator::distance(Value *To, Value *From, int64_t Unit) {
  if (auto Known = Distances.find({From, To}); Known != Distances.end())
    return {-Known->second.Value, true, Known->second.Needs};
  auto [Entry, IsNew] = Distances.try_emplace({To, From});
  if (!IsNew)
    return Entry->second;
  IRBuilder<> B(Nest.prologue().getTerminator());
  Value *Bytes = B.CreateSub(B.CreatePtrToInt(To, B.getInt64Ty()),
                             B.CreatePtrToInt(From, B.getInt64Ty()));
  if (Unit <= 1)
    return Entry->second = opaque(Bytes);
  // A requirement of no bits is one to be zero.
  Polynomial Rest = opaque(B.CreateSRem(Bytes, B.getInt64(Unit))).Value;
  Polynomial Count = opaque(B.CreateSDiv(Bytes, B.getInt64(Unit))).Value;
  return Entry->second = Form{Count * Unit, true, {{Rest, 0, false}}};
}

std::optional<Address> Evaluator::indexAddress(GetElementPtrInst &Index) {
  SmallMapVector<Value *, APInt, 4> Scaled;
  APInt Constant(64, 0);
  if (!Index.collectOffset(Nest.layout(), 64, Scaled, Constant))
    return std::nullopt;
  Address Result = address(Index.getPointerOperand());
  Result.Offset.Value += Constant.getSExtValue();
  for (const auto &[Term, Scale] : Scaled) {
    unsigned Bits = Term->getType()->getIntegerBitWidth();
    if (Bits == 1 || Bits > 64)
      return std::nullopt;
    Form F = Bits == 64
                 ? form(Term)
                 : exactly(Term, /*IsSigned=*/true).value_or(opaque(Term));
    Result.Offset.Value += F.Value * Scale.getSExtValue();
    Result.Offset.Needs.insert(F.Needs.begin(), F.Needs.end());
  }
  for (Type *T = Index.getSourceElementType(); T->isArrayTy();
       T = T->getArrayElementType())
    Result.RowSizes.insert(Nest.layout().getTypeAllocSize(T));
  return Result;
}

std::optional<Address> Evaluator::selectAddress(SelectInst &Select) {
  Address Then = address(Select.getTrueValue());
  Address Else = address(Select.getFalseValue());
  if (Then.Roots == Else.Roots && Then.Plane == Else.Plane) {
    MaybeForm Offset = select(Select.getCondition(), Then.Offset, Else.Offset);
    if (!Offset)
      return std::nullopt;
    Then.Offset = *Offset;
    Then.RowSizes.merge(Else.RowSizes);
    return Then;
  }

  // Buffers that take turns by the parity of a step.
  Test Choice = test(Select.getCondition());
  if (!Nest.isInvariant(Select.getTrueValue()) ||
      !Nest.isInvariant(Select.getFalseValue()) || !Choice.Holds ||
      !Choice.Holds->isLeaf() || !isAffine(*Choice.Holds))
    return std::nullopt;
  MaybeForm Plane = select(Select.getCondition(), {0, true}, {1, true});
  return Address{{Select.getTrueValue(), Select.getFalseValue()},
                 Plane->Value,
                 {0, false, Plane->Needs}};
}

/// Buffers that hand on their roles at the end of each iteration.
std::optional<Address> Evaluator::rotation(PHINode &Phi) {
  const Loop *L = Nest.loopOf(&Phi);
  SmallVector<PHINode *> Cycle;
  PHINode *Member = &Phi;
  do {
    if (!Member || Member->getParent() != L->getHeader() ||
        Cycle.size() == MaxPlanes)
      return std::nullopt;
    Cycle.push_back(Member);
    Member =
        dyn_cast<PHINode>(Member->getIncomingValueForBlock(L->getLoopLatch()));
  } while (Member != &Phi);

  // Every member numbers the planes alike.
  auto *Leader = min_element(Cycle, [](const PHINode *A, const PHINode *B) {
    return A->comesBefore(B);
  });
  int64_t Phase = Cycle.end() - Leader;
  std::rotate(Cycle.begin(), Leader, Cycle.end());
  Address Result;
  for (PHINode *Buffer : Cycle)
    Result.Roots.push_back(
        Buffer->getIncomingValueForBlock(L->getLoopPreheader()));
  if (!all_of(Result.Roots, [&](Value *V) { return Nest.isInvariant(V); }))
    return std::nullopt;
  int64_t Count = Cycle.size();
  Result.Plane = modulo(counter(L) + Phase % Count, Count);
  return Result;
}

std::optional<Address> Evaluator::evaluateAddress(Instruction &I) {
  if (auto *Index = dyn_cast<GetElementPtrInst>(&I))
    return indexAddress(*Index);
  if (isa<FreezeInst>(I))
    return address(I.getOperand(0));
  if (Nest.isInvariant(&I))
    return std::nullopt;
  if (auto *Select = dyn_cast<SelectInst>(&I))
    return selectAddress(*Select);
  auto *Phi = dyn_cast<PHINode>(&I);
  if (!Phi)
    return std::nullopt;
  if (!findStep(*Phi)) {
    std::optional<Address> Buffers =
        Nest.Loops.isLoopHeader(I.getParent()) ? rotation(*Phi) : std::nullopt;
    return Buffers ? Buffers : carried(*Phi);
  }
  Address Result = address(
      Phi->getIncomingValueForBlock(Nest.loopOf(Phi)->getLoopPreheader()));
  Result.Offset = *induction(*Phi, Result.Offset);
  return Result;
}

Address Evaluator::address(Value *V) {
  if (auto Known = Addresses.find(V); Known != Addresses.end())
    return Known->second;
  SaveAndRestore Deeper(Depth, Depth + 1);
  std::optional<Address> Result;
  if (auto *I = dyn_cast<Instruction>(V); I && Depth < MaxDepth)
    Result = evaluateAddress(*I);
  if (!Result || Result->Offset.Value.height() >= int64_t(1) << 48)
    Result = Address{{V}};
  return Addresses[V] = *Result;
}
