/// \file
/// The parts of the report that explain one nest, as HTML.
#ifndef ISOCHRON_PLUGIN_NESTREPORT_H
#define ISOCHRON_PLUGIN_NESTREPORT_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Lift/LiftedNest.h"
#include "isochron/Mapping/Machine.h"
#include "isochron/Model/Plan.h"

namespace isochron {

/// What the order \p Root makes of \p M.
std::string explainOrder(const Model &M, llvm::ArrayRef<Dependence> Deps,
                         const PlanNode &Root);

/// The same, under a heading, for a folded model.
std::string explainCase(const FoldedModel &Case,
                        llvm::ArrayRef<Dependence> Deps, const PlanNode &Root);

/// \p LeastCycles is the size test's threshold, or zero if there is none.
std::string explainGuards(const LiftedNest &Nest, double LeastCycles);

std::string explainLoops(LiftedNest &Nest, llvm::ArrayRef<Dependence> Deps,
                         const Plan &Emitted, const Machine &Target);

} // namespace isochron

#endif
