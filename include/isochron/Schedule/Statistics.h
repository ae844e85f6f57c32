/// \file
/// Counts how rows were found.
#ifndef ISOCHRON_SCHEDULE_STATISTICS_H
#define ISOCHRON_SCHEDULE_STATISTICS_H

#include <cstdint>

namespace isochron {

/// Rows by the method that gave them, cheapest first.
struct RowStatistics {
  unsigned Plain = 0, SharedSlopes = 0, Pairing = 0, Median = 0, Exact = 0;
  /// How often the exact program was solved, whether or not it gave a row.
  unsigned ExactAttempts = 0;
  /// The operations that exact programs for bands have taken.
  int64_t ExactBandWork = 0;
};

} // namespace isochron

#endif
