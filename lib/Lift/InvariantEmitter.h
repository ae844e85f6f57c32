/// \file
/// Computes a nest's invariants and parameters before it runs.
#ifndef ISOCHRON_LIFT_INVARIANTEMITTER_H
#define ISOCHRON_LIFT_INVARIANTEMITTER_H

#include "State.h"

namespace isochron::lift {

/// Emits each value once, when it is first asked for. A failed test is only
/// noted; the branch to Bail comes with the next flush().
class InvariantEmitter {
public:
  InvariantEmitter(const LiftedNest::State &S, llvm::IRBuilderBase &B,
                   llvm::ArrayRef<llvm::Value *> LiveIns,
                   llvm::BasicBlock *Bail)
      : S(S), B(B), LiveIns(LiveIns), Bail(Bail) {}

  /// \p V is an invariant of the scratch function.
  llvm::Value *value(llvm::Value *V);
  /// These give an i64, and fail where it would overflow.
  llvm::Value *polynomial(const Polynomial &P);
  llvm::Value *add(llvm::Value *L, llvm::Value *R);
  llvm::Value *multiply(llvm::Value *L, llvm::Value *R);
  llvm::Value *expression(const isl::ast_expr &E);
  llvm::SmallVector<llvm::Value *> modelParameters();

  /// Tests the exclusions of the stages before \p Stage.
  void testExclusions(unsigned Stage);
  void failIf(llvm::Value *Wrong);
  void flush();

private:
  llvm::Value *parameter(unsigned Index);
  llvm::Value *copy(llvm::Instruction &I);
  llvm::Value *copyIfExecuted(llvm::Instruction &I,
                              const GuardPlan::Execution &When);
  llvm::Value *checked(llvm::Intrinsic::ID Id, llvm::Value *L, llvm::Value *R);

  const LiftedNest::State &S;
  llvm::IRBuilderBase &B;
  llvm::ArrayRef<llvm::Value *> LiveIns;
  llvm::BasicBlock *Bail;
  llvm::Value *Failed = nullptr;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Copies;
  llvm::DenseMap<unsigned, llvm::Value *> Atoms, Parameters;
  llvm::SmallPtrSet<const GuardPlan::Exclusion *, 8> Tested;
};

} // namespace isochron::lift

#endif
