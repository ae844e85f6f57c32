#include "isochron/Schedule/Scheduler.h"
#include "TimeRow.h"
#include "isochron/Schedule/DarteVivien.h"
#include "isochron/Schedule/Feautrier.h"
#include "isochron/Schedule/PermutableBand.h"
#include "isochron/Schedule/Tvpi.h"

using namespace isochron;
using llvm::Expected;

static Expected<ScheduleNode>
choosePermutableBand(const Model &M, const Part &P, RowStatistics *Counts) {
  std::vector<Row> Rows = findPermutableBand(M, P.Statements, P.Deps, P.Outer,
                                             SchedulerKind::Auto, Counts);
  if (Rows.empty())
    return chooseFeautrierRow(M, P);
  return ScheduleNode{
      ScheduleNode::Band, {}, std::move(Rows), /*IsPermutable=*/true};
}

Expected<ScheduleNode>
isochron::computeSchedule(const Model &M, llvm::ArrayRef<Dependence> Deps,
                          SchedulerKind Kind, RowStatistics *Counts) {
  switch (Kind) {
  case SchedulerKind::Auto:
    return growTree(M, {allStatements(M), Deps.vec()}, [&](const Part &P) {
      return choosePermutableBand(M, P, Counts);
    });
  case SchedulerKind::DarteVivien:
    return findDarteVivienSchedule(M, Deps);
  case SchedulerKind::Feautrier:
    return findFeautrierSchedule(M, Deps);
  case SchedulerKind::Tvpi:
    return findTvpiSchedule(M, Deps, Counts);
  }
  llvm_unreachable("unknown scheduler");
}
