/// \file
/// What is left of a loop's body when some of its comparisons are known.
#ifndef ISOCHRON_LIFT_LOOPVERSION_H
#define ISOCHRON_LIFT_LOOPVERSION_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace isochron {

using Truths = llvm::DenseMap<llvm::Value *, bool>;

class LoopVersion {
public:
  /// \p Order holds the blocks of \p L in reverse post-order.
  LoopVersion(const llvm::Loop &L, const llvm::LoopInfo &Loops,
              llvm::ArrayRef<llvm::BasicBlock *> Order, Truths Comparisons);

  /// Whether an iteration may leave the loop.
  bool mayLeave() const { return MayLeave; }
  /// Whether an iteration does nothing but advance inductions, given that
  /// \p Harmless have no effects.
  bool isIdle(llvm::ArrayRef<llvm::Instruction *> Harmless) const;
  /// Whether the two compute the same, if perhaps by different branches.
  bool isLike(const LoopVersion &Other) const { return Slice == Other.Slice; }

  std::optional<bool> truthOf(llvm::Value *V) const;
  bool isTaken(llvm::BasicBlock *From, llvm::BasicBlock *To) const {
    return Edges.contains({From, To});
  }
  /// Those that can run, in reverse post-order.
  llvm::ArrayRef<llvm::BasicBlock *> blocks() const {
    return Live.getArrayRef();
  }

private:
  std::optional<bool> derive(llvm::Instruction &I) const;
  /// The operands that can reach the result of \p I.
  llvm::SmallVector<llvm::Value *, 4> inputsOf(llvm::Instruction &I) const;
  void findSlice();
  bool isZero(llvm::Value *V) const;
  bool staysPut(llvm::PHINode &Phi) const;

  const llvm::Loop *L;
  const llvm::LoopInfo *Loops;
  Truths Known;
  llvm::SmallSetVector<llvm::BasicBlock *, 8> Live;
  llvm::DenseSet<std::pair<llvm::BasicBlock *, llvm::BasicBlock *>> Edges;
  bool MayLeave = false;
  /// Each instruction that matters, followed by its inputs.
  std::vector<const llvm::Value *> Slice;
};

} // namespace isochron

#endif
