/// \file
/// Floating-point comparisons whose truth changes at most twice along a loop.
///
/// Rounding keeps the order of numbers. So dx = h * (float)x - x0 is monotone
/// in x, and sqrt(dx * dx + c) is so on either side of dx = 0, as long as both
/// are finite. Bisection on the source's own operations then finds exactly
/// where a comparison turns.
#ifndef ISOCHRON_LIFT_ROUNDEDTEST_H
#define ISOCHRON_LIFT_ROUNDEDTEST_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

namespace isochron {

struct RoundedTest {
  llvm::FCmpInst *Compare = nullptr;
  /// The operand of Compare that varies.
  llvm::Instruction *Tested = nullptr;
  /// Turns the one integer that varies into a floating-point number.
  llvm::CastInst *Conversion = nullptr;
  /// What is squared, or has its magnitude taken.
  llvm::Instruction *Pivot = nullptr;
  /// All that lies between Conversion and Compare, which is last.
  llvm::SmallSetVector<llvm::Instruction *, 8> Steps;
};

std::optional<RoundedTest>
readRoundedTest(llvm::FCmpInst &Compare,
                llvm::function_ref<bool(llvm::Value *)> IsInvariant);

/// Whether \p I calls the C library's square root, which may set errno.
bool isLibraryRoot(const llvm::Instruction &I);

/// Has such a call leave errno alone.
void makeRootPure(llvm::Instruction &I);

} // namespace isochron

#endif
