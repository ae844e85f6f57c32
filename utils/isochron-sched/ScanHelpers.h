/// \file
/// The C functions that the bounds of a scan call.
#ifndef ISOCHRON_SCHED_SCANHELPERS_H
#define ISOCHRON_SCHED_SCANHELPERS_H

#include "llvm/Support/Error.h"

namespace isochron {

/// Returns \p Text after the types and functions that it uses. Its polynomials
/// have values of up to \p Bits bits, and it takes roots of up to \p Degree.
/// Fails if these need integers that are too long.
llvm::Expected<std::string> addScanHelpers(std::string Text, unsigned Bits,
                                           unsigned Degree);

} // namespace isochron

#endif
