/// \file
/// The values that a nest must compute, as opposed to those that only serve its
/// control flow and its affine subscripts.
#ifndef ISOCHRON_LIFT_DATAFLOW_H
#define ISOCHRON_LIFT_DATAFLOW_H

#include "Arrays.h"

namespace isochron::lift {

class DataFlow {
public:
  DataFlow(Scratch &Nest, Evaluator &Values, Spaces &Isl, Arrays &Memory)
      : Nest(Nest), Values(Values), Isl(Isl), Memory(Memory) {}

  /// Walks back from the stores, and adds each access that it meets to Memory.
  llvm::Error build();

  /// The affine function that \p V is, if statements take it from there.
  const Polynomial *asIndex(const llvm::Value *V) const;
  /// Whether \p V is needed and is neither an invariant nor an index.
  bool isComputed(const llvm::Value *V) const { return Operands.contains(V); }
  /// What \p I needs: its data operands, then its offset and its predicate if
  /// it has them. For a phi, one value per incoming block.
  llvm::ArrayRef<llvm::Value *> operands(const llvm::Value *I) const {
    return Operands.at(I);
  }
  llvm::ArrayRef<llvm::Instruction *> users(const llvm::Value *V) const;

  /// Makes \p Phi take its \p Index-th value from a new instruction at the end
  /// of the incoming block, which has the old value as its only operand.
  llvm::Instruction *insertCopy(llvm::PHINode &Phi, unsigned Index);
  bool isCopy(const llvm::Value *V) const { return Copies.contains(V); }

  /// Calls \p Visit on the \p Candidates that may run between the last
  /// execution of \p From and an execution of \p To, which it dominates, until
  /// one returns true.
  bool anyBetween(const llvm::Instruction *From, const llvm::Instruction *To,
                  llvm::ArrayRef<llvm::Instruction *> Candidates,
                  llvm::function_ref<bool(llvm::Instruction *)> Visit);

private:
  llvm::Value *resolve(llvm::Value *V);
  llvm::Value *expandInduction(llvm::PHINode &Phi, const Evaluator::Step &S);
  llvm::Error visit(llvm::Instruction &I);

  Scratch &Nest;
  Evaluator &Values;
  Spaces &Isl;
  Arrays &Memory;
  llvm::DenseMap<const llvm::Value *, Polynomial> Indices;
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<llvm::Value *, 3>>
      Operands;
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<llvm::Instruction *, 2>>
      Users;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Expansions;
  llvm::SmallPtrSet<const llvm::Value *, 8> Copies;
  llvm::SetVector<llvm::Instruction *> Needed;
  using BlockPair =
      std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>;
  llvm::DenseMap<BlockPair, llvm::SmallPtrSet<const llvm::BasicBlock *, 8>>
      Between;
};

} // namespace isochron::lift

#endif
