/// \file
/// Systems of difference bounds, solved by Bellman-Ford.
#ifndef ISOCHRON_SOLVER_DIFFERENCESYSTEM_H
#define ISOCHRON_SOLVER_DIFFERENCESYSTEM_H

#include "isochron/Solver/LinearProgram.h"

namespace isochron {

/// x[To] - x[From] >= Least.
struct Difference {
  unsigned From = 0, To = 0;
  int64_t Least = 0;
};

/// Returns the least non-negative integer solution of \p System. If there is
/// none and \p Cycles is given, it receives one or more cycles with a positive
/// sum, as positions of differences.
Solution solveDifferences(unsigned NumVariables,
                          llvm::ArrayRef<Difference> System,
                          std::vector<std::vector<unsigned>> *Cycles = nullptr);

} // namespace isochron

#endif
