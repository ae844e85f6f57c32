/// \file
/// What the searches for the next row of a permutable band share.
#ifndef ISOCHRON_LIB_SCHEDULE_BANDPROBLEM_H
#define ISOCHRON_LIB_SCHEDULE_BANDPROBLEM_H

#include "isochron/Dependence/DependenceCone.h"
#include "isochron/Schedule/Statistics.h"

namespace isochron {

/// Distances, shifts and coordinates up to this size are taken not to grow
/// with the problem, even where its sizes are constants.
constexpr int64_t ShortDistance = 16;

struct BandProblem {
  const Model &M;
  /// Ascending.
  std::vector<unsigned> Statements;
  llvm::ArrayRef<Dependence> Deps;
  /// The constants that the cones treat as parameters.
  IntVector Sizes;
  /// One per ordered pair of statements, for all of their dependences. Its
  /// Origin is an output dependence if there is one.
  std::vector<DependenceCone> Cones;
  /// Per statement, a basis of the directions in which the rows so far are
  /// constant.
  std::map<unsigned, std::vector<IntVector>> Free;
  /// The size of the largest basis.
  size_t MostFree = 0;

  /// Whether the next row must take a dimension of statement \p Which.
  bool mustGain(unsigned Which) const {
    return Free.at(Which).size() == MostFree;
  }
  /// The first statement that must gain.
  unsigned leader() const;
  bool gains(unsigned Which, llvm::ArrayRef<int64_t> Iterators) const;

  /// Whether \p R shifts one statement wholly past another. Such a row
  /// distributes them, and tiling it brings nothing together.
  bool separates(const Row &R) const;
};

/// Tries each statement's iterators and subscripts, with constant shifts.
std::optional<Row> findPlainRow(const BandProblem &Problem);

/// Searches affine rows: those of the sub-polyhedra first if \p Approximate is
/// set or the problem is large, and then, unless it is too large, all of them.
std::optional<Row> findSkewedRow(const BandProblem &Problem, bool Approximate,
                                 RowStatistics &Counts);

} // namespace isochron

#endif
