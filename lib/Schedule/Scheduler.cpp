#include "isochron/Schedule/Scheduler.h"
#include "TimeRow.h"
#include "isochron/Schedule/DarteVivien.h"
#include "isochron/Schedule/Feautrier.h"
#include "isochron/Schedule/PermutableBand.h"

using namespace isochron;
using llvm::Expected;

static Expected<ScheduleNode> choosePermutableBand(const Model &M,
                                                   const Part &P) {
  std::vector<Row> Rows = findPermutableBand(M, P.Statements, P.Deps, P.Outer);
  if (Rows.empty())
    return chooseFeautrierRow(M, P);
  return ScheduleNode{
      ScheduleNode::Band, {}, std::move(Rows), /*IsPermutable=*/true};
}

Expected<ScheduleNode>
isochron::computeSchedule(const Model &M, llvm::ArrayRef<Dependence> Deps,
                          SchedulerKind Kind) {
  switch (Kind) {
  case SchedulerKind::Auto:
    return growTree(M, {allStatements(M), Deps.vec()},
                    [&](const Part &P) { return choosePermutableBand(M, P); });
  case SchedulerKind::DarteVivien:
    return findDarteVivienSchedule(M, Deps);
  case SchedulerKind::Feautrier:
    return findFeautrierSchedule(M, Deps);
  }
  llvm_unreachable("unknown scheduler");
}
