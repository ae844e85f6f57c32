/// \file
/// Chooses how a loop nest runs on a processor.
#ifndef ISOCHRON_MAPPING_MAPPER_H
#define ISOCHRON_MAPPING_MAPPER_H

#include "isochron/Mapping/Machine.h"
#include "isochron/Model/Plan.h"
#include "isochron/Schedule/Scheduler.h"

namespace isochron {

/// The other schedulers only supply bands.
inline bool givesTimeRows(SchedulerKind Kind) {
  return Kind == SchedulerKind::DarteVivien || Kind == SchedulerKind::Feautrier;
}

/// The isl operations that one phase may spend on \p M. Real kernels take a
/// third of this at most, and those that take more are slow in each operation.
inline unsigned long operationsFor(const Model &M) {
  constexpr unsigned long PerNest = 700'000, PerStatement = 100'000;
  return PerNest + PerStatement * M.Statements.size();
}

struct MappingOptions {
  Machine Target;
  /// Auto and Tvpi differ only in how bands are found. The time rows of the
  /// others become serial loops.
  SchedulerKind Scheduler = SchedulerKind::Auto;
  bool UseThreads = false;
  /// Whether threads may keep their data from one phase to the next.
  bool UsePlacement = true;
  /// The original's loops are not the model's, and LLVM cannot vectorise them.
  bool IsOriginalScalar = false;
  /// If set, counts the rows of all the bands that were considered.
  RowStatistics *Counts = nullptr;
};

/// Whether \p M has so many statements that the time to compile them counts.
inline bool isLongNest(const Model &M) { return M.Statements.size() >= 32; }

/// Returns the cheapest plan found for \p M.
llvm::Expected<Plan> mapToProcessor(const Model &M,
                                    llvm::ArrayRef<Dependence> Deps,
                                    const MappingOptions &Options);

} // namespace isochron

#endif
