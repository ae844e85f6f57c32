/// \file
/// Explains a nest and its plan as HTML with inline SVG.
#ifndef ISOCHRON_REPORT_EXPLANATION_H
#define ISOCHRON_REPORT_EXPLANATION_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Plan.h"

namespace isochron {

/// Writes the statements, the dependence graph, and what \p Root makes of the
/// iteration space and of the flow of values.
void explain(llvm::raw_ostream &OS, const Model &M,
             llvm::ArrayRef<Dependence> Deps, const PlanNode &Root);

/// The first of the deepest statements, which the pictures show.
unsigned findDeepest(const Model &M);

} // namespace isochron

#endif
