#include "Scratch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

namespace {

/// The accesses to one place in an object.
struct Field {
  SmallVector<Instruction *> Accesses;
  bool IsWritten = false;
  /// Each access has the same type, and each store moves another field here.
  bool IsOnlyMoved = true;
};

/// Replaces loads by the values stored before them, and deletes nothing.
class Forwarder : public LoadAndStorePromoter {
public:
  using LoadAndStorePromoter::LoadAndStorePromoter;
  bool shouldDelete(Instruction *) const override { return false; }
};

} // namespace

using Fields = MapVector<int64_t, Field>;

/// The objects that the nest accesses at constant offsets only.
static MapVector<Value *, Fields> findRecords(const Scratch &Nest) {
  MapVector<Value *, Fields> Records;
  SmallPtrSet<const Value *, 8> Indexed;
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB) {
      Value *Pointer = getLoadStorePointerOperand(&I);
      if (!Pointer || (isa<LoadInst>(I) && I.use_empty()))
        continue;
      int64_t Offset = 0;
      Value *Base =
          GetPointerBaseWithConstantOffset(Pointer, Offset, Nest.layout());
      if (!Nest.isInvariant(Pointer) ||
          Base != getUnderlyingObject(Pointer, 0)) {
        SmallVector<const Value *> Objects;
        getUnderlyingObjects(Pointer, Objects, nullptr, 0);
        Indexed.insert_range(Objects);
        continue;
      }
      Field &F = Records[Base][Offset];
      F.Accesses.push_back(&I);
      F.IsOnlyMoved &=
          getLoadStoreType(&I) == getLoadStoreType(F.Accesses.front());
      if (auto *Store = dyn_cast<StoreInst>(&I)) {
        auto *Source = dyn_cast<LoadInst>(Store->getValueOperand());
        F.IsWritten = true;
        F.IsOnlyMoved &=
            Source && Nest.isInvariant(Source->getPointerOperand());
      }
    }
  Records.remove_if(
      [&](const auto &Entry) { return Indexed.contains(Entry.first); });
  return Records;
}

static bool overlapsAnother(const Fields &All, int64_t Offset,
                            const DataLayout &Layout) {
  auto End = [&](int64_t Start) {
    uint64_t Bytes = 0;
    for (const Instruction *Access : All.find(Start)->second.Accesses)
      Bytes = std::max<uint64_t>(
          Bytes, Layout.getTypeStoreSize(getLoadStoreType(Access)));
    return Start + int64_t(Bytes);
  };
  return any_of(All.keys(), [&](int64_t Other) {
    return Other != Offset && Other < End(Offset) && Offset < End(Other);
  });
}

static void forward(Scratch &Nest, const Field &F) {
  auto Loads = to_vector(make_filter_range(F.Accesses, IsaPred<LoadInst>));
  if (Loads.empty())
    return;
  Instruction *First = Loads.front()->clone();
  First->insertBefore(Nest.prologue().getTerminator()->getIterator());
  Nest.Origins[First].append(Loads);
  Nest.FirstReads.insert(First);
  SSAUpdater Updater;
  Forwarder Promoter(
      ArrayRef<const Instruction *>(F.Accesses.data(), F.Accesses.size()),
      Updater);
  Updater.AddAvailableValue(&Nest.prologue(), First);
  Promoter.run(F.Accesses);
}

/// The first values of the phis with which \p Phi takes turns, if all are
/// invariant.
static SmallVector<Value *> findTurns(const Scratch &Nest, PHINode &Phi) {
  SmallSetVector<Value *, 4> Reached;
  Reached.insert(&Phi);
  SmallVector<Value *> Turns;
  for (unsigned I = 0; I < Reached.size(); ++I) {
    auto *Member = dyn_cast<PHINode>(Reached[I]);
    if (Member && Member->getParent() == Phi.getParent())
      Reached.insert_range(Member->incoming_values());
    else if (isa<LoadInst>(Reached[I]) &&
             Nest.FirstReads.contains(cast<LoadInst>(Reached[I])))
      Turns.push_back(Reached[I]);
    else
      return {};
  }
  return Turns;
}

/// Grids that are swapped have one size.
static void assumeEqualSizes(Scratch &Nest) {
  SmallVector<std::pair<PHINode *, SmallVector<Value *>>> Sizes;
  for (BasicBlock *BB : Nest.Order)
    for (PHINode &Phi : BB->phis())
      if (Phi.getType()->isIntegerTy() && Nest.Loops.isLoopHeader(BB) &&
          any_of(Phi.users(),
                 [](const User *U) { return !isa<PHINode, StoreInst>(U); }))
        Sizes.emplace_back(&Phi, findTurns(Nest, Phi));
  for (auto &[Phi, Turns] : Sizes) {
    if (Turns.empty())
      continue;
    sort(Turns, [](Value *A, Value *B) {
      return cast<Instruction>(A)->comesBefore(cast<Instruction>(B));
    });
    IRBuilder<> B(&Nest.Order.front()->front());
    for (Value *Other : drop_begin(Turns))
      B.CreateAssumption(B.CreateICmpEQ(Turns.front(), Other));
    Phi->replaceAllUsesWith(Turns.front());
  }
}

void lift::forwardSwappedFields(Scratch &Nest) {
  for (const auto &[Base, All] : findRecords(Nest)) {
    auto IsSwappedPointer = [](const Field &F) {
      return F.IsWritten && getLoadStoreType(F.Accesses.front())->isPointerTy();
    };
    if (none_of(All.values(), IsSwappedPointer))
      continue;
    for (const auto &[Offset, F] : All)
      if (F.IsWritten && F.IsOnlyMoved &&
          !overlapsAnother(All, Offset, Nest.layout()))
        forward(Nest, F);
  }
  assumeEqualSizes(Nest);
}
