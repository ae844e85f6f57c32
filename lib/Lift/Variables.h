/// \file
/// Turns the phis of a nest back into variables.
#ifndef ISOCHRON_LIFT_VARIABLES_H
#define ISOCHRON_LIFT_VARIABLES_H

#include "DataFlow.h"

namespace isochron::lift {

/// A scalar with one cell for each iteration of the loops around all its uses.
struct Variable {
  /// Each is in the variable from its definition until the next write.
  llvm::SmallVector<llvm::Instruction *> Members;
  /// The members whose definition writes the variable.
  llvm::SmallVector<llvm::Instruction *> Writers;
};

/// Gives each phi a variable that holds its value on entry to its block. Phis
/// and their operands share one wherever their lives do not overlap, so that
///
///   s0 = 0;  for (...) { s1 = phi(s0, s2);  s2 = s1 + x; }  s3 = phi(s1);
///
/// has one variable and two writes. A value may be overwritten before its last
/// use: whoever reads a variable must look for writes in between.
std::vector<Variable> findVariables(Scratch &Nest, DataFlow &Flow);

} // namespace isochron::lift

#endif
