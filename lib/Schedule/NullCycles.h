/// \file
/// The linear programs of one step of the Karp-Miller-Winograd decomposition.
#ifndef ISOCHRON_LIB_SCHEDULE_NULLCYCLES_H
#define ISOCHRON_LIB_SCHEDULE_NULLCYCLES_H

#include "isochron/Schedule/DarteVivien.h"
#include "isochron/Solver/LinearProgram.h"

namespace isochron {

/// A strongly connected subgraph. Edge lists and flags given to or returned by
/// its methods follow the order of the edges that it was made from. Nothing is
/// returned if the budget runs out.
class Component {
public:
  Component(const UniformGraph &G, llvm::ArrayRef<unsigned> Edges,
            CycleForm Form);

  /// Whether each edge lies on a multi-cycle of weight zero.
  std::optional<std::vector<bool>> findNullEdges() const;

  struct Hyperplane {
    IntVector Vector;
    /// By node of the graph.
    std::map<unsigned, int64_t> Shifts;
  };

  /// The X of least norm, and the least shifts, with X . weight + head - tail
  /// at least 1 on the edges in \p Carried and at least 0 on the others.
  std::optional<Hyperplane>
  findHyperplane(const std::vector<bool> &Carried) const;

  /// A closed walk of weight zero that passes a statement, given that every
  /// edge lies on a multi-cycle of weight zero.
  std::optional<std::vector<unsigned>> findZeroWalk() const;

private:
  struct Arc {
    unsigned Tail, Head;
    llvm::ArrayRef<int64_t> Weight;
  };
  /// Arcs with their directions. The first is not in the spanning tree.
  using Cycle = std::vector<std::pair<unsigned, int>>;

  void findCycleBasis();
  std::vector<LinearExpr> addNullFlow(LinearProgram &Program) const;
  std::vector<LinearExpr> addSlacks(LinearProgram &Program,
                                    llvm::ArrayRef<LinearExpr> X) const;
  std::vector<unsigned> findCircuit(std::vector<int64_t> Flow) const;

  const UniformGraph &G;
  CycleForm Form;
  std::vector<unsigned> Nodes;
  std::vector<Arc> Arcs;
  std::vector<Cycle> Basis;
};

} // namespace isochron

#endif
