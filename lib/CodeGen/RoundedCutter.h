/// \file
/// Emits a floating-point comparison at any iteration, and finds where it
/// turns.
#ifndef ISOCHRON_CODEGEN_ROUNDEDCUTTER_H
#define ISOCHRON_CODEGEN_ROUNDEDCUTTER_H

#include "SignChanges.h"
#include "isochron/Lift/EntryValues.h"
#include "isochron/Lift/RoundedTest.h"

namespace isochron {

class RoundedCutter {
public:
  /// Emits the invariant operands. \p Integer is what \p Test converts.
  RoundedCutter(llvm::IRBuilderBase &B, const RoundedTest &Test,
                Coefficients Integer, EntryValues &Entry,
                llvm::BasicBlock *Bail);

  llvm::Value *emitTruth(llvm::Value *Iteration) {
    return emit(Test.Compare, Iteration);
  }
  /// Positions among which are all changes of the truth below \p End. Branches
  /// to the bail-out block unless all operations have finite results.
  llvm::SmallVector<llvm::Value *> emitCuts(llvm::Value *End);

private:
  llvm::Value *emit(llvm::Instruction *Wanted, llvm::Value *Iteration);

  llvm::IRBuilderBase &B;
  const RoundedTest &Test;
  Coefficients Integer;
  llvm::BasicBlock *Bail;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Invariants;
};

} // namespace isochron

#endif
