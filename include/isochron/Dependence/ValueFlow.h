/// \file
/// Finds where each value that is read was made.
#ifndef ISOCHRON_DEPENDENCE_VALUEFLOW_H
#define ISOCHRON_DEPENDENCE_VALUEFLOW_H

#include "isochron/Dependence/Dependences.h"

namespace isochron {

struct ValueFlow {
  /// The part of a read that may see what was there before the nest.
  struct Input {
    unsigned Statement = 0, Access = 0;
    /// Instance -> cells; never empty.
    isl::map Cells;
  };

  /// From the instance that makes a value to those that read it, one per pair
  /// of accesses. Levels are not set.
  std::vector<Dependence> Flows;
  std::vector<Input> Inputs;
};

/// The flow from the last write before each read, in the model's order.
llvm::Expected<ValueFlow> findLastWrites(const Model &M);

/// The flow of a system of equations, which defines each cell at most once and
/// has no order. An instance may depend on itself.
llvm::Expected<ValueFlow> findDefinitions(const Model &M);

} // namespace isochron

#endif
