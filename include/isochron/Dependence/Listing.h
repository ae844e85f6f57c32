/// \file
/// Prints dependences in full.
#ifndef ISOCHRON_DEPENDENCE_LISTING_H
#define ISOCHRON_DEPENDENCE_LISTING_H

#include "isochron/Dependence/Dependences.h"

namespace isochron {

/// Prints each one's kind, level and relation on a line.
void print(llvm::raw_ostream &OS, llvm::ArrayRef<Dependence> Deps);

} // namespace isochron

#endif
