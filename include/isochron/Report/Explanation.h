/// \file
/// Explains a nest and its plan as HTML with inline SVG.
#ifndef ISOCHRON_REPORT_EXPLANATION_H
#define ISOCHRON_REPORT_EXPLANATION_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Plan.h"

namespace isochron {

/// Writes the statements, the dependences, the pictures below and the loops of
/// \p Root.
void explain(llvm::raw_ostream &OS, const Model &M,
             llvm::ArrayRef<Dependence> Deps, const PlanNode &Root);

/// A figure of the statements, grouped into strongly connected components.
void drawDependenceGraph(llvm::raw_ostream &OS, const Model &M,
                         llvm::ArrayRef<Dependence> Deps);

/// A figure of the first instances of the deepest statement, with the tiles and
/// wavefronts of \p Root. Writes nothing if no statement is in two loops.
void drawIterationSpace(llvm::raw_ostream &OS, const Model &M,
                        llvm::ArrayRef<Dependence> Deps, const PlanNode &Root);

} // namespace isochron

#endif
