/// \file
/// Turns sets and functions of the parameters into expressions.
#ifndef ISOCHRON_LIB_CODEGEN_BOUNDS_H
#define ISOCHRON_LIB_CODEGEN_BOUNDS_H

#include "Program.h"

namespace isochron {

/// The model's context without its case splits.
isl::set simpleContext(const Model &M);

/// \p Function, or whether \p Set holds, for parameters in \p Context.
isl::ast_expr toExpression(const isl::pw_aff &Function,
                           const isl::set &Context);
isl::ast_expr toCondition(const isl::set &Set, const isl::set &Context);

/// A function of a statement's instances, in terms of iteratorName().
isl::ast_expr inIterators(const isl::pw_aff &Function);
isl::ast_expr holdsInIterators(const isl::set &Instances);

/// Encloses dimension \p Dim of \p Set wherever the set is not empty.
Interval boundsOf(const isl::set &Set, unsigned Dim, const isl::set &Context);

/// The work of the heaviest of \p Statements, whose instances \p DomainOf
/// gives.
WorkEstimate estimateWork(const Model &M, llvm::ArrayRef<unsigned> Statements,
                          llvm::ArrayRef<double> Cycles,
                          llvm::function_ref<isl::set(unsigned)> DomainOf);

} // namespace isochron

#endif
