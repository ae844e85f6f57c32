/// \file
/// Walks the integer points of a bounded set in machine arithmetic, which is
/// hundreds of times faster than asking isl for each.
#ifndef ISOCHRON_LIB_PLACEMENT_POINTS_H
#define ISOCHRON_LIB_PLACEMENT_POINTS_H

#include "isochron/Isl/Context.h"
#include "isochron/Solver/Vector.h"

namespace isochron {

/// Takes the first point of a run and its length; returns the steps that it
/// took.
using RunVisitor =
    llvm::function_ref<int64_t(llvm::ArrayRef<int64_t> First, int64_t Length)>;

/// Visits each point of \p Set once, in runs along dimension \p Along. The
/// parameters of \p Set must be fixed. Fails when \p StepsLeft runs out.
llvm::Error forEachRun(const isl::set &Set, unsigned Along, int64_t &StepsLeft,
                       RunVisitor Visit);

} // namespace isochron

#endif
