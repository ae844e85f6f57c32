/// \file
/// Shows the reduced dependence graph and its decomposition.
#ifndef ISOCHRON_REPORT_DEPENDENCEGRAPH_H
#define ISOCHRON_REPORT_DEPENDENCEGRAPH_H

#include "isochron/Dependence/ReducedGraph.h"
#include "llvm/Support/raw_ostream.h"

namespace isochron {

/// "(1, 0, -1)", each entry over \p Denominator.
std::string formatVector(llvm::ArrayRef<int64_t> V, int64_t Denominator = 1);

/// "(1, 0)" if uniform, else "vertex (1, 0) ray (0, 1)".
std::string formatDistances(const ReducedGraph::Edge &E);

/// The graph of \p Deps, with constant sizes taken as parameters.
llvm::Expected<ReducedGraph> graphOf(const Model &M,
                                     llvm::ArrayRef<Dependence> Deps);

/// Writes a picture of the statements inside the nested components of Karp,
/// Miller and Winograd, and a table of the edges, as HTML.
void explainGraph(llvm::raw_ostream &OS, const Model &M,
                  llvm::ArrayRef<Dependence> Deps, const ReducedGraph &G);

} // namespace isochron

#endif
