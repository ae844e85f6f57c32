/// \file
/// Writes loops whose bounds are roots of polynomials as C.
#ifndef ISOCHRON_SCHED_SCANWRITER_H
#define ISOCHRON_SCHED_SCANWRITER_H

#include "isochron/Nonlinear/PolynomialModel.h"
#include "isochron/Nonlinear/ScanTree.h"

namespace isochron {

struct ScanProgram {
  PolynomialModel M;
  ScanTree Tree;
  /// The loops over times or tiles, which come before the iterators'.
  std::vector<std::string> Rows;
};

/// The loops alone.
std::string writeScanLoops(const ScanProgram &P, Allowance &Work);

/// A translation unit that defines `compute`. Fails if a name cannot be used in
/// C, or numbers grow too long.
llvm::Expected<std::string> writeScanProgram(const ScanProgram &P,
                                             Allowance &Work);

} // namespace isochron

#endif
