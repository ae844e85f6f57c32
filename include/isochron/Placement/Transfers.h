/// \file
/// Who reads each value: the utilization and emission sets of Loechner and
/// Mongenet, "Solutions to the communication minimization problem for affine
/// recurrence equations".
#ifndef ISOCHRON_PLACEMENT_TRANSFERS_H
#define ISOCHRON_PLACEMENT_TRANSFERS_H

#include "isochron/Dependence/ValueFlow.h"
#include "isochron/Placement/AffineHull.h"

namespace isochron {

/// The values that one convex piece of a read takes from one site. For
/// X[i, j] reading Y[i - 1], the emission set is the i0 that are read, the
/// utilization set of i0 is the line (i0 + 1, j), and its ends are the
/// vertices.
struct Transfer {
  /// Where a value may enter its utilization set, to spread from there.
  struct Vertex {
    /// Emission point -> reader; it has a piece per chamber.
    isl::map Reader;
    /// Of Reader. Directions are those of all its pieces, without rounding.
    AffineHull Hull;
  };

  unsigned From = 0, To = 0;
  /// The read, in the source's names.
  std::string Label;
  /// Emission point -> its utilization set.
  isl::map Readers;
  AffineHull Hull;
  unsigned EmissionDimension = 0;
  /// A basis of the directions of a utilization set.
  std::vector<IntVector> UtilizationVectors;
  /// The integer points that come first for some direction of each iterator.
  /// Empty if each value has one reader.
  std::vector<Vertex> Vertices;
};

/// A site is a set of points that gets one allocation.
struct PlacementProblem {
  /// One statement per site: those that compute, then the inputs.
  Model Sites;
  unsigned NumComputing = 0;
  /// Whether the computing sites must have one schedule between them.
  bool SharesSchedule = false;
  /// What the schedule must carry, between sites.
  std::vector<Dependence> Causality;
  std::vector<Transfer> Transfers;
  /// For each statement of the model, its site and instance -> point.
  std::vector<std::pair<unsigned, isl::map>> Homes;
};

/// Makes a site of each statement, and of the values that each array holds at
/// the start. The schedule must carry \p Deps.
llvm::Expected<PlacementProblem>
poseByStatement(const Model &M, const ValueFlow &Flow,
                llvm::ArrayRef<Dependence> Deps);

/// The paper's setting, for a system of equations: a site per variable, one
/// schedule for all, and a time even for the boundary values that no equation
/// defines. Fails if the defined variables differ in rank.
llvm::Expected<PlacementProblem> poseByVariable(const Model &M);

} // namespace isochron

#endif
