#include "Calls.h"
#include "Scratch.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

namespace {

class Hoister {
public:
  explicit Hoister(Scratch &Nest) : Nest(Nest) {}
  void run();

private:
  using Objects = SmallVector<const Value *, 2>;

  Objects findObjects(const Value *Pointer) const;
  void surveyMemory();
  bool isLikelyWritten(const LoadInst &Load) const;
  void hoistAll(function_ref<bool(const LoadInst &)> MayMove);
  void hoist(Instruction &I);

  Scratch &Nest;
  /// The objects from which pointers are loaded at varying places.
  SmallPtrSet<const Value *, 4> Tables;
  DenseMap<const Value *, SmallVector<const Instruction *>> Writers;
};

} // namespace

/// All the rows of a table count as the table.
Hoister::Objects Hoister::findObjects(const Value *Pointer) const {
  Objects Direct, Found;
  getUnderlyingObjects(Pointer, Direct, nullptr, /*MaxLookup=*/0);
  for (const Value *Object : Direct) {
    Objects Sources;
    if (const auto *Load = dyn_cast<LoadInst>(Object))
      getUnderlyingObjects(Load->getPointerOperand(), Sources, nullptr, 0);
    if (any_of(Sources, [&](const Value *V) { return Tables.contains(V); }))
      append_range(Found, Sources);
    else
      Found.push_back(Object);
  }
  return Found;
}

void Hoister::surveyMemory() {
  for (BasicBlock *BB : Nest.Order)
    for (const Instruction &I : *BB) {
      const auto *Load = dyn_cast<LoadInst>(&I);
      if (Load && I.getType()->isPointerTy() &&
          !Nest.isInvariant(Load->getPointerOperand()))
        Tables.insert_range(findObjects(Load->getPointerOperand()));
    }
  for (BasicBlock *BB : Nest.Order)
    for (const Instruction &I : *BB) {
      const auto *Bulk = dyn_cast<MemIntrinsic>(&I);
      if (Bulk || isa<StoreInst>(I))
        for (const Value *Object : findObjects(
                 Bulk ? Bulk->getRawDest() : getLoadStorePointerOperand(&I)))
          Writers[Object].push_back(&I);
    }
}

static bool isField(const Instruction &Access) {
  const MDNode *Tag = Access.getMetadata(LLVMContext::MD_tbaa);
  return Tag && Tag->getOperand(0) != Tag->getOperand(1);
}

/// A size in a structure stays put while an array beside it is written.
static bool isLikelyHit(const LoadInst &Load, const Instruction &Writer,
                        const Scratch &Nest) {
  const auto *Store = dyn_cast<StoreInst>(&Writer);
  if (!Store)
    return !isField(Load);
  if (Store->getPointerOperand() == Load.getPointerOperand())
    return true;
  if (!isField(Load))
    return Nest.layout().getTypeStoreSize(getLoadStoreType(Store)) ==
               Nest.layout().getTypeStoreSize(Load.getType()) &&
           !Load.getType()->isPointerTy();
  return Store->getMetadata(LLVMContext::MD_tbaa) ==
         Load.getMetadata(LLVMContext::MD_tbaa);
}

bool Hoister::isLikelyWritten(const LoadInst &Load) const {
  return any_of(findObjects(Load.getPointerOperand()), [&](const Value *V) {
    return any_of(Writers.lookup(V), [&](const Instruction *Writer) {
      return isLikelyHit(Load, *Writer, Nest);
    });
  });
}

/// Whether the host's attributes promise that \p Load cannot trap.
static bool isDereferenceable(const LoadInst &Load, const Scratch &Nest) {
  const DataLayout &Layout = Nest.layout();
  int64_t Offset = 0;
  const Value *Host = Nest.hostValueOf(GetPointerBaseWithConstantOffset(
      Load.getPointerOperand(), Offset, Layout));
  if (!Host || Offset < 0)
    return false;
  APInt End(64, Offset + Layout.getTypeStoreSize(Load.getType()));
  return isDereferenceableAndAlignedPointer(Host, Align(1), End, Layout);
}

void Hoister::hoist(Instruction &I) {
  BasicBlock &Prologue = Nest.prologue();
  auto *Load = dyn_cast<LoadInst>(&I);
  bool IsSafe = Load ? isDereferenceable(*Load, Nest)
                     : isa<CallInst>(I) || isSafeToSpeculativelyExecute(&I);
  auto Twin = find_if(Prologue, [&](const Instruction &Other) {
    return Other.isIdenticalToWhenDefined(&I) &&
           !Nest.FirstReads.contains(&Other);
  });
  Instruction *Hoisted = nullptr;
  if (Twin != Prologue.end()) {
    Hoisted = &*Twin;
    Hoisted->andIRFlags(&I);
  } else {
    Hoisted = I.clone();
    Hoisted->insertBefore(Prologue.getTerminator()->getIterator());
  }
  I.replaceAllUsesWith(Hoisted);
  if (IsSafe) {
    Nest.Predicates.erase(&I);
    Nest.Sources.erase(&I);
    I.eraseFromParent();
  } else {
    Nest.Origins[Hoisted].push_back(&I);
  }
}

void Hoister::hoistAll(function_ref<bool(const LoadInst &)> MayMove) {
  auto IsInvariant = [&](const Value *V) { return Nest.isInvariant(V); };
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : make_early_inc_range(*BB)) {
      if (I.use_empty() || isa<PHINode>(I) || errnoValuesOf(I) != NoErrno ||
          !all_of(I.operands(), IsInvariant) ||
          Nest.Pinned.contains(Nest.Sources.lookup(&I)))
        continue;
      auto *Load = dyn_cast<LoadInst>(&I);
      if (!Load || (MayMove(*Load) && !isa<AllocaInst>(getUnderlyingObject(
                                          Load->getPointerOperand(), 0))))
        hoist(I);
    }
}

void Hoister::run() {
  // Pointers go first, since they tell which stores go to which object.
  surveyMemory();
  hoistAll([&](const LoadInst &Load) {
    return Load.getType()->isPointerTy() && !isLikelyWritten(Load);
  });
  Tables.clear();
  Writers.clear();
  surveyMemory();
  hoistAll([&](const LoadInst &Load) { return !isLikelyWritten(Load); });
}

void lift::hoistInvariants(Scratch &Nest) { Hoister(Nest).run(); }
