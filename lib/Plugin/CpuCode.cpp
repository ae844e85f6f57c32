#include "CpuCode.h"
#include "isochron/Mapping/Mapper.h"
#include "llvm/ADT/StringExtras.h"

using namespace isochron;
using namespace llvm;

Expected<Plan> CpuCode::mapTo(const Machine &To) {
  MappingOptions Mapping;
  Mapping.Target = To;
  Mapping.Scheduler = Site.Opts.Scheduler;
  Mapping.UseThreads = Site.Opts.Target == TargetKind::Multicore;
  Mapping.UsePlacement = Site.Opts.UsePlacement;
  Mapping.IsOriginalScalar = (Folded && Folded->IsOriginalScalar) ||
                             Site.Nest.dividesCounter() || HasJoinedChannels;
  Mapping.Counts = &Rows;
  return mapToProcessor(M, Deps, Mapping);
}

/// As it stands, a single loop is the vectoriser's.
bool CpuCode::isSingleLoop() const {
  return !Site.Opts.Force && !Folded && Site.Nest.isSingleLoop();
}

bool CpuCode::isWanted() const {
  return Site.Opts.Force || (Chosen.IsProfitable && !isSingleLoop());
}

bool CpuCode::mayImproveOn(const CpuCode &Whole) const {
  auto Cycles = [](const CpuCode &C) {
    return C.Chosen.PlannedCycles[findHottest(C.M, C.Chosen)];
  };
  // With a lag, the model of the whole nest holds as well.
  if (!Site.Opts.Force && Folded->Lag && Whole.isWanted() &&
      Cycles(Whole) <= Cycles(*this))
    return false;
  return isWanted() || !widerLevels(Site.Host, Site.Opts).empty();
}

Error CpuCode::emit(IRBuilderBase &B, const Bindings &Values,
                    BasicBlock *Bail) {
  auto Map = [&](const Machine &To) { return mapTo(To); };
  auto Trace = [&](IRBuilderBase &At, StringRef Name) {
    Site.emitTrace(At, "chose " + Name);
  };
  if (!isSingleLoop())
    Emitted = emitWideVersions(B,
                               {M, Deps, Values, Site.Host, Site.Opts, Target,
                                Chosen, isWanted(), Map, Trace},
                               Site.FAM);
  if (!Emitted.HasBaseline) {
    B.CreateBr(Bail);
    return Error::success();
  }
  if (Error Failure =
          emitNest(B, M, Deps, Chosen, Values, Bail, {Target, Site.Opts.Force}))
    return Failure;
  B.CreateRet(B.getTrue());
  return Error::success();
}

const Plan &CpuCode::describedPlan() const {
  return Emitted.HasBaseline || Emitted.Wide.empty()
             ? Chosen
             : Emitted.Wide.back().Chosen;
}

std::string CpuCode::describe() const {
  std::string Text = summarise(M, describedPlan()) + describeVersions(Emitted);
  if (any_of(Deps, [](const Dependence &D) { return D.IsApproximate; }))
    Text += "; some dependences were approximated";
  if (Site.Opts.Scheduler == SchedulerKind::Tvpi && Rows.ExactAttempts != 0)
    Text += "; rows left to the exact solver: " + utostr(Rows.ExactAttempts);
  return Text;
}
