/// \file
/// Chooses how a loop nest runs on a processor.
#ifndef ISOCHRON_MAPPING_MAPPER_H
#define ISOCHRON_MAPPING_MAPPER_H

#include "isochron/Mapping/Machine.h"
#include "isochron/Model/Plan.h"
#include "isochron/Schedule/Scheduler.h"

namespace isochron {

struct MappingOptions {
  Machine Target;
  SchedulerKind Scheduler = SchedulerKind::Auto;
  bool UseThreads = false;
};

/// Returns the cheapest plan found for \p M.
llvm::Expected<Plan> mapToProcessor(const Model &M,
                                    llvm::ArrayRef<Dependence> Deps,
                                    const MappingOptions &Options);

} // namespace isochron

#endif
