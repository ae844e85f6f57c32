#include "GpuFlatKernels.h"
#include "GpuPipeline.h"
#include "GpuReductions.h"
#include "GpuStorage.h"
#include "Sequence.h"
#include "isochron/Model/Cells.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/Sequence.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long MappingOperations = 40'000'000;
/// After this many bands, the first order that works is taken.
constexpr int64_t SearchedBands = 48;

/// Decides which rows the host, the blocks and the threads run.
class GpuMapper {
public:
  GpuMapper(const Nest &N, bool UsePlacement)
      : N(N), M(N.M), UsePlacement(UsePlacement) {}

  /// \p Runs is the number of iterations of the loops around \p G.
  GpuPart mapGroup(const Group &G, double Runs);
  GpuPart mapSchedule(const Group &G, const ScheduleNode &Node, double Runs);

private:
  std::optional<PlanNode> orderInThread(const Group &G);
  std::optional<PlanNode> orderFused(const Group &G);
  GpuPart mapFused(const Group &G, double Runs);
  GpuPart mapParallel(const LoopSpace &Space, ArrayRef<unsigned> Parallel,
                      double Runs);
  GpuPart mapInLoop(const LoopSpace &Space, uint64_t Summed, double Runs);
  bool mayDistribute(const Group &G) const;

  const Nest &N;
  const Model &M;
  bool UsePlacement;
};

} // namespace

static GpuPart inSequence(std::vector<GpuPart> Parts) {
  GpuPart Whole;
  Whole.KernelTime = 0;
  std::vector<PlanNode> OnHost, InBlock;
  for (GpuPart &Part : Parts) {
    OnHost.push_back(std::move(Part.OnHost));
    InBlock.push_back(std::move(Part.InBlock));
    Whole.Shared.merge(Part.Shared);
    Whole.Launches += Part.Launches;
    Whole.KernelTime += Part.KernelTime;
    for (auto Total :
         {&GpuLoad::Phases, &GpuLoad::Path, &GpuLoad::Work, &GpuLoad::Sectors})
      Whole.Load.*Total += Part.Load.*Total;
  }
  Whole.OnHost = makeSequence(std::move(OnHost));
  Whole.InBlock = makeSequence(std::move(InBlock));
  return Whole;
}

static GpuPart inLoops(ArrayRef<Row> Rows, GpuPart Body) {
  Body.OnHost = encloseInLoops(Rows, std::move(Body.OnHost));
  Body.InBlock = encloseInLoops(Rows, std::move(Body.InBlock));
  return Body;
}

/// The store of the one statement of \p G, if its cell can stay in a register
/// through all the loops that are left.
static std::optional<OperationRef> findAccumulator(const Model &M,
                                                   const Group &G) {
  unsigned Which = G.Statements.front();
  const Statement &S = M.Statements[Which];
  auto IsStore = [](const Operation &Op) {
    return Op.Kind == Operation::Store;
  };
  if (G.Statements.size() > 1 || count_if(S.Body, IsStore) != 1 ||
      !IsStore(S.Body.back()))
    return std::nullopt;
  const Access &Cell = S.Accesses[S.Body.back().Ref];
  unsigned Same = findSameCell(S, S.Body.back().Ref);
  if (Cell.IsUncertain ||
      any_of(G.Open,
             [&](const OpenDependence &D) {
               return findSameCell(S, D.Pairs.SourceAccess) != Same ||
                      findSameCell(S, D.Pairs.SinkAccess) != Same;
             }) ||
      !cellsByRows(M, Which, Cell, G.Outer).is_single_valued().is_true())
    return std::nullopt;
  return OperationRef{Which, unsigned(S.Body.size() - 1)};
}

std::optional<PlanNode> GpuMapper::orderFused(const Group &G) {
  if (!G.hasLoopsLeft(M))
    return G.Statements.size() > 1
               ? std::nullopt
               : std::optional(PlanNode{PlanNode::Statement, G.Statements});
  std::vector<Row> Band = G.findBand(N);
  if (Band.empty())
    return std::nullopt;
  std::optional<PlanNode> Body = orderInThread(G.enter(M, Band.front()));
  if (!Body)
    return std::nullopt;
  PlanNode Loop = encloseInLoops(Band.front(), std::move(*Body));
  if (std::optional<OperationRef> Store = findAccumulator(M, G)) {
    Loop.Children.front().Kept.clear();
    Loop.Kept = {*Store};
  }
  return Loop;
}

std::optional<PlanNode> GpuMapper::orderInThread(const Group &G) {
  std::vector<PlanNode> Nodes;
  for (const Cluster &C : G.clusters(M)) {
    std::optional<PlanNode> Node;
    if (C.Components.size() > 1 &&
        (Node = orderFused(G.restrictTo(C.Statements)))) {
      Nodes.push_back(std::move(*Node));
      continue;
    }
    for (const std::vector<unsigned> &Component : C.Components) {
      if (!(Node = orderFused(G.restrictTo(Component))))
        return std::nullopt;
      Nodes.push_back(std::move(*Node));
    }
  }
  return makeSequence(std::move(Nodes));
}

GpuPart GpuMapper::mapParallel(const LoopSpace &Space,
                               ArrayRef<unsigned> Parallel, double Runs) {
  std::vector<Row> Rows;
  for (unsigned Which : Parallel)
    Rows.push_back(Space.Rows[Which]);
  std::optional<PlanNode> Body = orderInThread(Space.G.enter(M, Rows));
  return Body ? mapPhase(Space, Parallel, *Body, Runs, UsePlacement)
              : GpuPart();
}

/// Maps the group inside a loop over the sum of the rows \p Summed. The loop
/// runs on the host, in one block, or in each tile of a pipeline.
GpuPart GpuMapper::mapInLoop(const LoopSpace &Space, uint64_t Summed,
                             double Runs) {
  Row Time;
  for (auto [Which, R] : enumerate(Space.Rows))
    if (Summed >> Which & 1)
      Time = Time.empty() ? R : Time + R;
  GpuPart Looped =
      mapGroup(Space.G.enter(M, Time), Runs * countSteps(Space, Summed));
  if (!Looped.isPossible())
    return {};
  return choosePipeline(Space, Summed, inLoops(Time, std::move(Looped)), Runs,
                        UsePlacement);
}

GpuPart GpuMapper::mapFused(const Group &G, double Runs) {
  if (!G.hasLoopsLeft(M))
    return mapParallel(LoopSpace(N, G, {}, 0), {}, Runs);
  --N.StepsLeft;
  std::vector<Row> Band = G.findBand(N);
  if (Band.empty())
    return {};
  LoopSpace Space(N, G, Band, Band.size());
  SmallVector<unsigned> Parallel, Serial;
  uint64_t Wavefront = 0;
  for (unsigned Which = 0; Which < Band.size(); ++Which) {
    uint64_t Bit = uint64_t(1) << Which;
    bool Carries = any_of(Space.AllPatterns,
                          [&](const Pattern &P) { return P.differsIn(Bit); });
    (Carries ? Serial : Parallel).push_back(Which);
    Wavefront |= Carries ? Bit : 0;
  }

  GpuPart Best;
  auto IsEnough = [&] {
    return Best.isPossible() &&
           (N.StepsLeft <= 0 || Best.Load.Work > AmpleThreads * Best.Load.Path);
  };
  if (!Parallel.empty())
    Best = mapParallel(Space, Parallel, Runs);
  for (unsigned Which : Serial)
    if (!IsEnough())
      Best.keepFaster(mapInLoop(Space, uint64_t(1) << Which, Runs));
  if (Serial.size() > 1 && !IsEnough())
    Best.keepFaster(mapInLoop(Space, Wavefront, Runs));
  if (Parallel.empty() && Band.size() == 1 && !IsEnough())
    Best.keepFaster(mapParallel(Space, {}, Runs));
  return Best;
}

/// Between kernels a temporary needs all its cells, so it must be small or have
/// no more dimensions than the program's own arrays.
bool GpuMapper::mayDistribute(const Group &G) const {
  constexpr double SmallBytes = 4 << 20;
  unsigned LargestRank = 1;
  for (const Array &A : M.Arrays)
    LargestRank = std::max(LargestRank, A.IsTemporary ? 0 : A.Rank);
  return all_of(G.Statements, [&](unsigned S) {
    return all_of(M.Statements[S].Accesses, [&](const Access &A) {
      return M.Arrays[A.Array].Rank <= LargestRank + G.Outer.size() ||
             estimateBytes(N, A.Array, G.Outer.size()) <= SmallBytes;
    });
  });
}

GpuPart GpuMapper::mapGroup(const Group &G, double Runs) {
  std::vector<GpuPart> Parts;
  for (const Cluster &C : G.clusters(M)) {
    Group Whole = G.restrictTo(C.Statements);
    GpuPart Best = mapFused(Whole, Runs);
    if (C.Components.size() > 1 &&
        (!Best.isPossible() || mayDistribute(Whole))) {
      std::vector<GpuPart> Apart;
      for (const std::vector<unsigned> &Component : C.Components)
        Apart.push_back(mapFused(G.restrictTo(Component), Runs));
      Best.keepFaster(inSequence(std::move(Apart)));
    }
    if (!Best.isPossible())
      return {};
    Parts.push_back(std::move(Best));
  }
  return inSequence(std::move(Parts));
}

/// Keeps the time rows of \p Node on the host, and maps what they leave.
GpuPart GpuMapper::mapSchedule(const Group &G, const ScheduleNode &Node,
                               double Runs) {
  if (Node.Kind == ScheduleNode::Leaf)
    return mapGroup(G, Runs);
  if (Node.Kind == ScheduleNode::Band) {
    for (double Extent : LoopSpace(N, G, Node.Rows, 0).RowExtents)
      Runs *= Extent;
    return inLoops(Node.Rows, mapSchedule(G.enter(M, Node.Rows),
                                          Node.Children.front(), Runs));
  }
  std::vector<GpuPart> Parts;
  for (const ScheduleNode &Child : Node.Children)
    Parts.push_back(mapSchedule(G.restrictTo(Child.Statements), Child, Runs));
  return inSequence(std::move(Parts));
}

static bool hasThreads(const PlanNode &Node) {
  return any_of(Node.Extents,
                [](const TileExtent &Extent) { return Extent.IsParallel; }) ||
         any_of(Node.Children, hasThreads);
}

namespace {
/// A plan, and the time that it takes with its launches and copies.
struct TimedPlan {
  GpuPlan Plan;
  double KernelTime, Time;
};
} // namespace

static Expected<TimedPlan> mapModel(const Model &M, ArrayRef<Dependence> Deps,
                                    std::vector<Profile> Profiles,
                                    const GpuMappingOptions &Options) {
  std::optional<ScheduleNode> Given;
  if (givesTimeRows(Options.Scheduler))
    if (Error E = computeSchedule(M, Deps, Options.Scheduler).moveInto(Given))
      return E;

  Budget Work(M.Context.ctx(), MappingOperations);
  MappingOptions Bands;
  Bands.Scheduler = Options.Scheduler;
  Nest N{M, Bands, std::move(Profiles), SearchedBands};
  Group Whole;
  append_range(Whole.Statements, seq<unsigned>(M.Statements.size()));
  for (auto [Which, D] : enumerate(Deps)) {
    Whole.Open.push_back({static_cast<unsigned>(Which), D});
    Whole.Open.back().Pairs.IsReorderable = false;
  }
  GpuMapper Mapper(N, Options.UsePlacement);
  GpuPart Best =
      Given ? Mapper.mapSchedule(Whole, *Given, 1) : Mapper.mapGroup(Whole, 1);
  if (Error E = Work.check("choosing its kernels"))
    return E;
  if (!Best.isPossible() || !hasThreads(Best.OnHost))
    return refuse("none of its loops can run in parallel");

  double Time = Best.time();
  GpuPlan P{M, Deps, std::move(Best.OnHost), std::move(Best.Shared)};
  for (auto [Which, A] : enumerate(M.Arrays)) {
    P.Storage.push_back(chooseLayout(N, P, Which, Options.UsePlacement));
    if (!A.IsTemporary)
      Time += estimateBytes(N, Which) * CopyNanosecondsPerByte;
  }
  if (Options.UsePlacement)
    addSweepWindows(N, P);
  mergeFlatKernels(P);
  contractTemporaries(P);
  if (Error E = Work.check("laying out its arrays"))
    return E;
  return TimedPlan{std::move(P), Best.KernelTime, Time};
}

/// The plan for \p M with its reductions spread, if it has any and that works.
static std::optional<TimedPlan> mapSpread(Model M,
                                          std::vector<Profile> Profiles,
                                          const GpuMappingOptions &Options) {
  {
    Budget Work(M.Context.ctx(), MappingOperations);
    if (!spreadReductions(M, Profiles) || Work.failed())
      return std::nullopt;
  }
  std::optional<std::vector<Dependence>> Deps =
      expectedToOptional(computeDependences(M));
  return Deps ? expectedToOptional(
                    mapModel(M, *Deps, std::move(Profiles), Options))
              : std::nullopt;
}

Expected<GpuPlan> isochron::mapToGpu(const Model &M, ArrayRef<Dependence> Deps,
                                     ArrayRef<double> HostCycles,
                                     const GpuMappingOptions &Options) {
  std::vector<Profile> Profiles;
  double Instances = 0, HostTime = 0;
  {
    Budget Work(M.Context.ctx(), MappingOperations);
    for (auto [S, Cycles] : zip(M.Statements, HostCycles)) {
      const Profile &P = Profiles.emplace_back(profileStatement(M, S));
      Instances += P.Instances;
      HostTime += P.Instances * Cycles / HostCyclesPerNanosecond;
    }
    if (Error E = Work.check("measuring its loops"))
      return E;
  }
  std::optional<TimedPlan> Best = mapSpread(M, Profiles, Options);
  Expected<TimedPlan> Whole = mapModel(M, Deps, std::move(Profiles), Options);
  if (!Whole && !Best)
    return Whole.takeError();
  if (!Whole)
    consumeError(Whole.takeError());
  else if (!Best || Whole->Time <= Best->Time)
    Best = std::move(*Whole);
  Best->Plan.NanosecondsPerInstance = Best->KernelTime / Instances;
  Best->Plan.IsProfitable = Best->Time < HostTime;
  return std::move(Best->Plan);
}
