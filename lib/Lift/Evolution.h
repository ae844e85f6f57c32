/// \file
/// LLVM's analysis of counters, for a function that no pass manager knows.
#ifndef ISOCHRON_LIFT_EVOLUTION_H
#define ISOCHRON_LIFT_EVOLUTION_H

#include "Scratch.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"

namespace isochron::lift {

struct Evolution {
  explicit Evolution(Scratch &Nest)
      : Library(Nest.F->getParent()->getTargetTriple()), Functions(Library),
        Assumptions(*Nest.F),
        Scalars(*Nest.F, Functions, Assumptions, Nest.Dominators, Nest.Loops) {}

  llvm::TargetLibraryInfoImpl Library;
  llvm::TargetLibraryInfo Functions;
  llvm::AssumptionCache Assumptions;
  llvm::ScalarEvolution Scalars;
};

} // namespace isochron::lift

#endif
