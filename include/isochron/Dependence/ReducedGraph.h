/// \file
/// The reduced dependence graph, and its uniformised form.
#ifndef ISOCHRON_DEPENDENCE_REDUCEDGRAPH_H
#define ISOCHRON_DEPENDENCE_REDUCEDGRAPH_H

#include "isochron/Dependence/DependenceCone.h"

namespace isochron {

/// One node per statement, and one edge per polyhedron of distances, sink minus
/// source. Instances of shallow statements are padded with zeros. In a loop
/// nest that cannot close a cycle of weight zero, because every cycle advances
/// a loop that its statements share.
struct ReducedGraph {
  struct Edge {
    unsigned Source = 0, Sink = 0;
    /// The position of the first dependence that it stands for.
    unsigned Origin = 0;
    /// Irredundant, with the parameters projected out.
    Generators Distances;

    /// Whether there is a single, integer distance.
    bool isUniform() const {
      return Distances.size() == 1 && Distances[0][0] == 1;
    }
  };

  unsigned NumStatements = 0;
  /// The depth of the deepest statement.
  unsigned Dimension = 0;
  std::vector<Edge> Edges;
};

/// \p Sizes are treated as parameters; see findSizes.
llvm::Expected<ReducedGraph>
buildReducedGraph(const Model &M, llvm::ArrayRef<Dependence> Deps,
                  llvm::ArrayRef<int64_t> Sizes = {});

/// A graph with one distance per edge. The nodes are the statements and then
/// the virtual nodes.
struct UniformGraph {
  struct Edge {
    unsigned From = 0, To = 0;
    IntVector Weight;
    /// The position of the reduced graph's edge that it comes from.
    unsigned Origin = 0;
  };

  unsigned NumStatements = 0, NumNodes = 0, Dimension = 0;
  /// Weights are distances times Scale, which clears fractional vertices.
  int64_t Scale = 1;
  std::vector<Edge> Edges;

  bool isVirtual(unsigned Node) const { return Node >= NumStatements; }
};

/// Replaces each edge that is not uniform by a virtual node, which the source
/// reaches by one edge per vertex, which has one self-loop per ray, and which
/// reaches the sink at distance zero. Fails if the scale is too large.
llvm::Expected<UniformGraph> uniformise(const ReducedGraph &G);

} // namespace isochron

#endif
