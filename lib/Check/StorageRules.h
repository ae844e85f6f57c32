/// \file
/// The rules for values that a plan moves out of their arrays.
#ifndef ISOCHRON_LIB_CHECK_STORAGERULES_H
#define ISOCHRON_LIB_CHECK_STORAGERULES_H

#include "OpenPairs.h"
#include "isochron/Model/Plan.h"

namespace isochron {

/// Checks Node.Kept, given the pairs open at \p Node and the loops around it.
llvm::Error checkKept(const Model &M, llvm::ArrayRef<Dependence> Deps,
                      const PlanNode &Node, const OpenList &Open,
                      llvm::ArrayRef<const PlanNode *> Loops);

/// Checks Node.Packed, given the pairs open at \p Node.
llvm::Error checkPacked(const Model &M, llvm::ArrayRef<Dependence> Deps,
                        const PlanNode &Node, const OpenList &Open);

/// The pairs of instances of statement \p Which that are equal in all \p Loops.
isl::map findTies(const Model &M, unsigned Which,
                  llvm::ArrayRef<const PlanNode *> Loops);

} // namespace isochron

#endif
