/// \file
/// The decomposition of Karp, Miller and Winograd, and the schedules that its
/// dual gives (Darte and Vivien, "Revisiting the decomposition of Karp, Miller
/// and Winograd").
///
/// A multi-cycle is a union of cycles. In each strongly connected component,
/// one linear program finds the edges that lie on a multi-cycle of weight zero.
/// By duality some vector X, with a shift per node, carries all the others. The
/// edges that remain are decomposed in turn. For
///
///   a(i,j,k) = b(i+1,j-1,k) + a(i,j,k-1)
///   b(i,j,k) = a(i-1,j,k) + b(i,j,k+1)
///
/// the two self-loops remain, and the times are (2j, k) and (2j + 1, -k).
#ifndef ISOCHRON_SCHEDULE_DARTEVIVIEN_H
#define ISOCHRON_SCHEDULE_DARTEVIVIEN_H

#include "isochron/Dependence/ReducedGraph.h"

namespace isochron {

/// How the linear programs say that edges form cycles. Both ways find the same
/// edges and vectors of the same norm.
enum class CycleForm : uint8_t {
  /// Flow is conserved at each node; the shifts are unknowns of the dual.
  Incidence,
  /// Flow is a combination of basis cycles; Bellman-Ford finds the shifts.
  Basis,
};

struct Decomposition {
  /// One strongly connected component. Edges are positions in the graph.
  struct Step {
    /// 1 for the components of the whole graph.
    unsigned Level = 1;
    std::vector<unsigned> Statements;
    std::vector<unsigned> Edges;
    /// The edges that lie on a multi-cycle of weight zero, and with them every
    /// edge of a virtual node that one of them enters.
    std::vector<unsigned> Kept;
    /// The integer X of least 1-norm. Empty if no edge can be carried.
    IntVector Vector;
  };

  /// In depth-first order.
  std::vector<Step> Steps;
  /// The greatest level. Where it is d in n dimensions, the latency on a cube
  /// of side N is of order N^d, and n - d dimensions are parallel.
  unsigned Depth = 0;
  /// If the graph is not computable, the edges of a closed walk of weight zero,
  /// in order.
  std::vector<unsigned> ZeroCycle;
  /// If it is computable, its times. Forms have one entry per dimension of the
  /// graph.
  ScheduleNode Schedule;

  bool isComputable() const { return ZeroCycle.empty(); }
};

/// Fails only when its budget runs out.
llvm::Expected<Decomposition> decompose(const UniformGraph &G,
                                        CycleForm Form = CycleForm::Basis);

/// Decomposes the uniformised graph of \p Deps and returns its times for the
/// statements of \p M. Fails if that graph is not computable.
llvm::Expected<ScheduleNode>
findDarteVivienSchedule(const Model &M, llvm::ArrayRef<Dependence> Deps,
                        CycleForm Form = CycleForm::Basis);

} // namespace isochron

#endif
