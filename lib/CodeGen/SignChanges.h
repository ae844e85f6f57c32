/// \file
/// Emits the search for the integers at which a polynomial changes its sign.
#ifndef ISOCHRON_CODEGEN_SIGNCHANGES_H
#define ISOCHRON_CODEGEN_SIGNCHANGES_H

#include "llvm/IR/IRBuilder.h"

namespace isochron {

/// The i64 coefficients of a polynomial in one variable, constant term first.
using Coefficients = llvm::SmallVector<llvm::Value *, 3>;

llvm::Value *emitValue(llvm::IRBuilderBase &B, const Coefficients &P,
                       llvm::Value *At);

/// Returns as many positions as the degree of \p P. They include each t from 1
/// to \p End at which just one of P(t - 1) and P(t) is negative, and the others
/// are End. The magnitudes of the terms at End plus the degree must add up to
/// less than 2^62.
///
/// Between the sign changes of its differences a polynomial is monotone, so
/// bisection finds its own. Floating point only says where to look first. The
/// builder must be at the end of an unterminated block, and is left so.
llvm::SmallVector<llvm::Value *> emitSignChanges(llvm::IRBuilderBase &B,
                                                 const Coefficients &P,
                                                 llvm::Value *End);

/// Emits an i1 for an i64.
using Predicate = llvm::function_ref<llvm::Value *(llvm::Value *)>;

/// The first position up to \p High at which \p Holds differs from its value at
/// \p Low, or else Low. It must change at most once. The builder is as above.
llvm::Value *emitFirstChange(llvm::IRBuilderBase &B, Predicate Holds,
                             llvm::Value *Low, llvm::Value *High);

} // namespace isochron

#endif
