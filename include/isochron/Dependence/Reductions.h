/// \file
/// Recognises updates whose order does not matter.
#ifndef ISOCHRON_DEPENDENCE_REDUCTIONS_H
#define ISOCHRON_DEPENDENCE_REDUCTIONS_H

#include "isochron/Model/Model.h"

namespace isochron {

/// For each access of \p S, the operator `op` if it is the load or the store of
/// an update `a[f] = a[f] op e1 op e2 ...`, and None otherwise. No step of an
/// update is predicated, and nothing else uses the values on the way.
std::vector<Operation::Combiner> findReductions(const Statement &S);

} // namespace isochron

#endif
