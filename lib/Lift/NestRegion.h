/// \file
/// The blocks of the host function that a candidate covers.
#ifndef ISOCHRON_LIFT_NESTREGION_H
#define ISOCHRON_LIFT_NESTREGION_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Support/Error.h"

namespace isochron::lift {

/// Marks the loops that remain as a fall-back.
constexpr const char *FallBackAttribute = "isochron.original";

/// Has one entry and one exit, apart from edges to dead ends: code such as a
/// failed assertion, which does not come back.
struct NestRegion {
  /// The first loop's header, or a block of which only the branch is inside.
  llvm::BasicBlock *Start = nullptr;
  llvm::BasicBlock *Exit = nullptr;
  /// In reverse post-order, from Start.
  llvm::SetVector<llvm::BasicBlock *> Blocks;

  bool StartsAtHeader = true;

  bool contains(const llvm::Value *V) const;
  /// The instructions of \p BB that are inside.
  llvm::iterator_range<llvm::BasicBlock::iterator>
  instructions(llvm::BasicBlock *BB) const;
};

/// Finds the region of \p Loops, siblings in the order in which they run, and
/// checks that each instruction in it is of a kind that can be modelled.
llvm::Expected<NestRegion> findRegion(llvm::ArrayRef<llvm::Loop *> Loops,
                                      const llvm::DominatorTree &DT,
                                      const llvm::LoopInfo &LI);

/// A LiftRefusal at \p I.
llvm::Error refuseAt(const llvm::Instruction &I, const llvm::Twine &Cause);

} // namespace isochron::lift

#endif
