/// \file
/// Counts the messages that an allocation causes between virtual processors.
#ifndef ISOCHRON_PLACEMENT_VOLUME_H
#define ISOCHRON_PLACEMENT_VOLUME_H

#include "isochron/Algebra/PointCount.h"
#include "isochron/Placement/Folding.h"

namespace isochron {

/// From each value of \p T to the processors of \p Space that read it and do
/// not own it.
isl::map findMessages(const PlacementProblem &Problem,
                      llvm::ArrayRef<Row> Space, const Transfer &T);

/// The number of those pairs.
llvm::Expected<PointCount> countMessages(const PlacementProblem &Problem,
                                         llvm::ArrayRef<Row> Space,
                                         const Transfer &T);

} // namespace isochron

#endif
