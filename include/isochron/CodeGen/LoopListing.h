/// \file
/// Writes the loops that a plan is emitted from, in the manner of C.
#ifndef ISOCHRON_CODEGEN_LOOPLISTING_H
#define ISOCHRON_CODEGEN_LOOPLISTING_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Lift/Description.h"
#include "isochron/Mapping/Machine.h"
#include "isochron/Model/Plan.h"

namespace isochron {

/// Comments say which loops are jammed or in lanes:
///
///   for each tile of i by 64, j by 64
///     for (i = i_low; i <= i_high; i++)
///       for (j = j_low; j <= j_high; j++)  // 2 vectors of 8 lanes
///         B[i][j] = 2 * A[j][i];
llvm::Expected<std::string> listLoops(const Model &M,
                                      llvm::ArrayRef<Dependence> Deps,
                                      const Plan &P, const Machine &Target,
                                      const NestDescription &Names);

} // namespace isochron

#endif
