/// \file
/// Finds rows in which every dependence goes forward, so that they can be
/// tiled.
#ifndef ISOCHRON_SCHEDULE_PERMUTABLEBAND_H
#define ISOCHRON_SCHEDULE_PERMUTABLEBAND_H

#include "isochron/Schedule/Scheduler.h"

namespace isochron {

/// Returns as many rows over \p Statements as it can, such that no pair of
/// \p Deps goes backwards in any of them. \p Deps holds only pairs between
/// \p Statements that are equal in the rows \p Outer.
///
/// While a statement has dimensions that Outer and the earlier rows leave free,
/// each row takes one of them; only the statements with the most free
/// dimensions are sure to gain one from every row. The others sit where the
/// distances are shortest: in a factorisation, the division at (i, j) gets the
/// rows (i, j, j) beside the update's (i, j, k). Rows are plain iterators where
/// those are legal, and otherwise have the shortest distances and then the
/// smallest coefficients. A row that would shift one of the deepest
/// statements wholly past another is not taken: that is distribution. The
/// result is empty if there is no such row, or if the search runs out of budget
/// before it finds one.
///
/// Large groups, and all groups if \p Kind is Tvpi, try sub-polyhedra of the
/// Farkas system before the exact one. Their rows have the smallest
/// coefficients, whatever the distances.
std::vector<Row> findPermutableBand(const Model &M,
                                    llvm::ArrayRef<unsigned> Statements,
                                    llvm::ArrayRef<Dependence> Deps,
                                    llvm::ArrayRef<Row> Outer,
                                    SchedulerKind Kind = SchedulerKind::Auto,
                                    RowStatistics *Counts = nullptr);

/// The number of dimensions of statement \p Which that \p Rows leave free.
/// Dimensions that the domain's equalities fix are not free.
unsigned countFreeDimensions(const Model &M, unsigned Which,
                             llvm::ArrayRef<Row> Rows);

} // namespace isochron

#endif
