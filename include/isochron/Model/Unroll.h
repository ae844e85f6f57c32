/// \file
/// Unrolls the short loops that are part of a statement in all but name.
#ifndef ISOCHRON_MODEL_UNROLL_H
#define ISOCHRON_MODEL_UNROLL_H

#include "isochron/Model/Model.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace isochron {

/// Replaces each innermost loop of a few known iterations by one statement, and
/// joins that to the neighbours with which it shares a temporary:
///
///   for x: { s[x] = 0; for k in 0..2: s[x] += a[x + k]; b[x] = s[x]; }
///
/// becomes
///
///   for x: b[x] = 0 + a[x] + a[x + 1] + a[x + 2];
///
/// Out of budget, \p M stays as it was.
void unrollShortLoops(Model &M);

/// Visits, so as to renumber them, the references of \p Op to other operations.
void forEachOperand(Operation &Op, llvm::function_ref<void(unsigned &)> Visit);

} // namespace isochron

#endif
