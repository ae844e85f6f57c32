/// \file
/// Turns isl's expressions into 64-bit integer IR.
#ifndef ISOCHRON_LIFT_AFFINEEMITTER_H
#define ISOCHRON_LIFT_AFFINEEMITTER_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "isl/isl-noexceptions.h"

namespace isochron {

/// Applies one of isl's operators to \p Operands: all scalars or all vectors,
/// of i64 or, for truth values, of i1.
llvm::Value *emitAffineOperator(llvm::IRBuilderBase &B, isl_ast_expr_op_type Op,
                                llvm::ArrayRef<llvm::Value *> Operands);

/// Evaluates \p Expr, whose constants fit 64 bits. \p Lookup gives the i64
/// value of each name. The result is an i64, or an i1 for a comparison.
llvm::Value *
emitAffine(llvm::IRBuilderBase &B, const isl::ast_expr &Expr,
           llvm::function_ref<llvm::Value *(llvm::StringRef)> Lookup);

/// \p V as a truth value: isl writes "true" as the integer 1.
llvm::Value *asCondition(llvm::IRBuilderBase &B, llvm::Value *V);

} // namespace isochron

#endif
