/// \file
/// A private copy of a nest, and the steps that bring it into normal form.
#ifndef ISOCHRON_LIFT_SCRATCH_H
#define ISOCHRON_LIFT_SCRATCH_H

#include "NestRegion.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueMap.h"

namespace isochron::lift {

constexpr unsigned MaxLoopDepth = 8;

/// The function's arguments are the live-ins. Its entry block, the prologue,
/// computes the invariants. An llvm.assume in it is a check: the original goes
/// to a dead end where it is false.
class Scratch {
public:
  Scratch(const NestRegion &Region, llvm::Module &Side);
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  /// Must follow each change to the control flow.
  void updateAnalyses();
  /// Updates the analyses too.
  void removeUnreachableBlocks();

  llvm::BasicBlock &prologue() const { return F->getEntryBlock(); }
  const llvm::DataLayout &layout() const { return F->getDataLayout(); }
  bool isInvariant(const llvm::Value *V) const;
  llvm::Loop *loopOf(const llvm::Instruction *I) const {
    return Loops.getLoopFor(I->getParent());
  }
  /// Null if \p I runs whenever its block does.
  llvm::Value *predicateOf(const llvm::Instruction *I) const {
    return Predicates.lookup(I);
  }
  /// Null unless \p V is an argument that stands for a value of the host.
  llvm::Value *hostValueOf(const llvm::Value *V) const;
  /// The source's name for \p V or for what it was loaded or derived from.
  std::string nameOf(const llvm::Value *V) const;
  /// A cell that orders the calls that set errno.
  llvm::Argument *errnoToken() const { return F->getArg(F->arg_size() - 1); }

  llvm::Function *F = nullptr;
  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  /// All blocks but the prologue, each after those that lead to it, with the
  /// blocks of a loop together.
  std::vector<llvm::BasicBlock *> Order;

  /// The arguments are the host's values, then a cell for each live-out, then
  /// the errno token. A phi of the first header stands for its first value.
  llvm::SmallVector<llvm::Value *> HostValues;
  /// Values of the region used after it, and phis of its exit.
  llvm::SmallVector<llvm::Instruction *> LiveOuts;
  /// The host's arrays whose contents matter only inside the nest.
  llvm::SmallPtrSet<const llvm::Value *, 4> LocalArrays;

  llvm::ValueMap<const llvm::Value *, std::string> Names;
  llvm::DenseMap<const llvm::Instruction *, llvm::WeakTrackingVH> Predicates;
  /// For each instruction of the prologue that may trap, the unused originals
  /// that show where the nest executes it.
  llvm::MapVector<llvm::Instruction *,
                  llvm::SmallVector<llvm::Instruction *, 2>>
      Origins;
  /// The host's instruction for each one here that may trap.
  llvm::DenseMap<const llvm::Instruction *, const llvm::Instruction *> Sources;
  /// The host's instructions whose copies must not be hoisted.
  llvm::SmallPtrSet<const llvm::Instruction *, 4> Pinned;
  /// Loads in the prologue of what the nest then overwrites.
  llvm::SmallPtrSet<const llvm::Instruction *, 4> FirstReads;
  /// The stores made from memmove, right only between different arrays.
  llvm::SmallVector<llvm::StoreInst *> Moves;
  /// An innermost loop divided its counter before it was split into rows.
  bool DividesCounter = false;
};

/// Gives every loop a preheader and one latch, turns switches into branches and
/// memset and memcpy into loops, hoists invariants, and leaves a branch only
/// where its condition is affine. The result is in loop-closed form.
///
/// With \p KeepConditionals false, only branches around loops are left.
llvm::Error normalise(Scratch &Nest, bool KeepConditionals);

/// Moves invariant instructions to the prologue. A load moves if no store is
/// likely to hit it; a guard makes sure.
void hoistInvariants(Scratch &Nest);

/// Where a test that a stride is one element chooses between two loops, keeps
/// that version alone, under a check.
void keepUnitStrideVersions(Scratch &Nest);

/// Where a product of a stride is shifted from bytes to elements, makes the
/// stride a multiple of the element, under a check.
void assumeWholeElements(Scratch &Nest);

/// Where the nest swaps the fields of objects, as std::swap does those of two
/// vectors, takes their values from phis. The stores stay.
void forwardSwappedFields(Scratch &Nest);

bool readsConstantTable(const Scratch &Nest);

/// Unrolls the short loops that read offsets from a constant table, and puts
/// the entries in place of the reads. Loops must be simplified and closed.
void unrollOverConstantTables(Scratch &Nest);

/// Splits into rows a loop over all of an array that others use by rows.
void splitFlatLoops(Scratch &Nest);

/// Replaces memset, memcpy and memmove by loops.
void expandBulkOperations(Scratch &Nest);

/// Replaces branches by predicates and selects.
llvm::Error convertBranches(Scratch &Nest, bool KeepConditionals);

} // namespace isochron::lift

#endif
