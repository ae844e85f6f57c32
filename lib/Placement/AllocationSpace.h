/// \file
/// The allocation side of a node in the tree of solutions.
#ifndef ISOCHRON_LIB_PLACEMENT_ALLOCATIONSPACE_H
#define ISOCHRON_LIB_PLACEMENT_ALLOCATIONSPACE_H

#include "isochron/Placement/Transfers.h"

namespace isochron {

/// Every row of an allocation obeys the same linear equations, so one vector
/// space holds them all. A vector has, for each site in turn, the coefficients
/// of (1, parameters, iterators).
class AllocationSpace {
public:
  /// The space of all rows, for a grid of \p GridDimension dimensions.
  static llvm::Expected<AllocationSpace> create(const PlacementProblem &Problem,
                                                unsigned GridDimension);

  /// Fixes the rows on the sites that \p Rows have forms for. No equation may
  /// join them to other sites yet.
  void pin(llvm::ArrayRef<Row> Rows);

  /// Keeps the rows in which reader minus emitter is orthogonal to \p Vectors,
  /// which have the entries of T.Hull. Returns false if none is left, or on
  /// overflow.
  bool align(const Transfer &T, llvm::ArrayRef<IntVector> Vectors);

  /// Keeps the rows that do not change along \p Direction on \p Site.
  bool flatten(unsigned Site, llvm::ArrayRef<int64_t> Direction);

  /// Whether every computing site can still fill the grid.
  bool fillsGrid() const;

  /// A site on which no choice of rows has full rank together with some times,
  /// and the directions that neither sees. The outer times count by themselves
  /// too: a grid that follows one of them keeps most of its processors idle.
  struct Blindness {
    unsigned Site;
    std::vector<IntVector> Directions;
  };
  std::optional<Blindness> findBlindness(llvm::ArrayRef<Row> Time) const;

  /// Returns small rows of full rank with \p Time, if it finds any.
  std::optional<std::vector<Row>> pickRows(llvm::ArrayRef<Row> Time) const;

private:
  struct Site {
    /// Where its coefficients start, and where its iterators' do.
    unsigned Start, FirstIterator, Depth;
    /// The directions of its domain.
    std::vector<IntVector> Directions;
  };
  struct Layout {
    std::vector<Site> Sites;
    unsigned NumComputing, GridDimension, Size;
  };
  class RowPicker;

  std::optional<std::vector<Row>> pickRows(llvm::ArrayRef<Row> Time,
                                           bool IsSparing) const;

  bool requireOrthogonal(llvm::ArrayRef<int64_t> Normal);

  /// The dimension of the part of site \p Which that the rows tell apart; the
  /// rest goes to \p Unseen.
  unsigned rankOn(unsigned Which, llvm::ArrayRef<IntVector> Space,
                  llvm::ArrayRef<Row> Time,
                  std::vector<IntVector> *Unseen = nullptr) const;
  /// The rank that the grid's rows must reach together with \p Time.
  unsigned fullRankOn(unsigned Which, llvm::ArrayRef<Row> Time) const;

  std::shared_ptr<const Layout> Shape;
  /// Row D is Origins[D] plus a combination of Basis.
  std::vector<IntVector> Origins, Basis;
};

} // namespace isochron

#endif
