/// \file
/// Computes before a loop the values that stay the same inside it.
#ifndef ISOCHRON_LIFT_ENTRYVALUES_H
#define ISOCHRON_LIFT_ENTRYVALUES_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"

namespace isochron {

/// What may trap, such as a load, is computed only if the loop's first
/// iteration would compute it too.
class EntryValues {
public:
  /// With \p SuspectsStores, a load counts as invariant even if a store may hit
  /// it, and the caller must rule that out at run time.
  EntryValues(const llvm::Loop &L, llvm::FunctionAnalysisManager &FAM,
              bool SuspectsStores);

  bool isInvariant(llvm::Value *V) { return classify(V) == Always; }

  /// Emits the invariant \p V, or branches to \p Bail. The builder must be at
  /// the end of an unterminated block that all earlier results dominate.
  llvm::Value *emit(llvm::IRBuilderBase &B, llvm::Value *V,
                    llvm::BasicBlock *Bail);

  /// The stores that may hit a load that was called invariant.
  llvm::SmallSetVector<llvm::StoreInst *, 4> Suspects;
  /// The emitted copies of such loads.
  llvm::SmallVector<llvm::LoadInst *> Exposed;

private:
  /// For which iterations a value is known on entry.
  enum Knowledge : uint8_t { Never, First, Always };
  /// A branch's condition, and the value that leads on.
  using Turn = std::pair<llvm::Value *, bool>;

  Knowledge classify(llvm::Value *V);
  Knowledge classifyOperand(const llvm::Instruction &User, llvm::Value *V);
  Knowledge classifyInstruction(llvm::Instruction &I);
  bool mayComeFirst(llvm::StoreInst &Store, llvm::LoadInst &Load) const;
  bool isUnchanged(llvm::LoadInst &Load);
  bool isUnavoidable(llvm::BasicBlock *From, llvm::BasicBlock *To) const;
  bool findPath(llvm::Instruction &I);
  llvm::Value *startOf(llvm::Value *V) const;

  const llvm::Loop &L;
  llvm::FunctionAnalysisManager &FAM;
  const llvm::LoopInfo &Loops;
  bool SuspectsStores, AlwaysContinues = true;
  llvm::SmallVector<llvm::Instruction *> Writers;
  llvm::DenseMap<llvm::Value *, Knowledge> Known;
  /// The way to each instruction that may trap, innermost turn first.
  llvm::DenseMap<llvm::Value *, llvm::SmallVector<Turn, 2>> Paths;
  llvm::SmallPtrSet<llvm::Value *, 4> Threatened;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Copies;
};

} // namespace isochron

#endif
