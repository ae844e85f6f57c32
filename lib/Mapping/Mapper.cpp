#include "isochron/Mapping/Mapper.h"
#include "Baseline.h"
#include "BreakEven.h"
#include "Sequence.h"
#include "Tiling.h"
#include "Traffic.h"
#include "isochron/Model/Cells.h"
#include "isochron/Placement/Team.h"
#include "isochron/Support/Refusal.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr int64_t SearchSteps = 400'000;
constexpr unsigned DeepestNest = 16, MostFusedStatements = 16;
/// The back end is quadratic in the loops of a function. Each tile body is one,
/// so a nest with more statements than this is spread over many tiles.
constexpr unsigned MostStatementsPerFunction = 128;
/// Touching fresh memory, per element.
constexpr double FreshElementCycles = 6;
constexpr double ShortRow = 400;

/// Decides what is fused, and which loops stay outside the tiles.
class Mapper {
public:
  explicit Mapper(const Nest &N) : N(N), M(N.M) {
    for (auto [Which, A] : enumerate(M.Arrays))
      if (A.IsTemporary)
        Temporaries.emplace_back(Which, findUsers(M, Which));
  }

  Mapped mapGroup(const Group &G);
  Mapped mapSchedule(const Group &G, const ScheduleNode &Node);

private:
  Mapped mapFused(const Group &G);
  Mapped mapBand(LoopSpace &Space);
  Mapped mapCluster(const Group &G, ArrayRef<std::vector<unsigned>> Components);
  void fuseNeighbours(const Group &G, std::vector<Mapped> &Parts);
  double spilledCycles(const Group &G, ArrayRef<Row> Tiled,
                       ArrayRef<std::vector<unsigned>> Parts) const;

  const Nest &N;
  const Model &M;
  std::vector<std::pair<unsigned, std::vector<unsigned>>> Temporaries;
};

} // namespace

static void keepCheaper(Mapped &Best, Mapped Candidate) {
  if (Candidate.Cycles < Best.Cycles)
    Best = std::move(Candidate);
}

static void charge(Mapped &Part, double Cycles) {
  Part.Price.Compute += Cycles;
  Part.Cycles += Cycles;
}

static Mapped inSequence(std::vector<Mapped> Parts) {
  Mapped Whole{{}, {}, 0};
  std::vector<PlanNode> Nodes;
  for (Mapped &Part : Parts) {
    Whole.Price += Part.Price;
    Whole.Cycles += Part.Cycles;
    Whole.IsLatencyBound |= Part.IsLatencyBound;
    Nodes.push_back(std::move(Part.Node));
  }
  Whole.Node = makeSequence(std::move(Nodes));
  return Whole;
}

static Mapped inLoop(const Row &R, Mapped Body) {
  PlanNode Loop{PlanNode::Loop, Body.Node.Statements, {R}};
  Loop.Children.push_back(std::move(Body.Node));
  Body.Node = std::move(Loop);
  return Body;
}

static bool holdsAll(ArrayRef<unsigned> Whole, ArrayRef<unsigned> Part) {
  return all_of(Part, [&](unsigned S) { return is_contained(Whole, S); });
}

static double countElements(const Nest &N, unsigned Array,
                            ArrayRef<unsigned> Users) {
  double Most = 0;
  for (unsigned S : Users)
    for (auto [A, Shape] :
         zip(N.M.Statements[S].Accesses, N.Profiles[S].Accesses)) {
      double Elements = A.Array == Array;
      for (auto [Dim, Extent] : enumerate(N.Profiles[S].Extents))
        Elements *= Shape.Iterators >> Dim & 1 ? Extent : 1;
      Most = std::max(Most, Elements);
    }
  return Most;
}

/// What it costs to give memory of their own to the temporaries of \p G that
/// cannot live inside a tile of the rows \p Tiled, or inside one of \p Parts.
/// It is infinite for one with more dimensions than the program's own arrays.
double Mapper::spilledCycles(const Group &G, ArrayRef<Row> Tiled,
                             ArrayRef<std::vector<unsigned>> Parts) const {
  unsigned LargestRank = 1;
  for (const Array &A : M.Arrays)
    LargestRank = std::max(LargestRank, A.IsTemporary ? 0 : A.Rank);
  double Cycles = 0;
  for (const auto &Entry : Temporaries) {
    unsigned Which = Entry.first;
    ArrayRef<unsigned> Users = Entry.second;
    if (Users.empty() || !holdsAll(G.Statements, Users))
      continue;
    auto Follows = [&](const Row &R) {
      return findDimensionFollowing(M, Which, Users, R).has_value();
    };
    if (any_of(Parts, [&](auto &Part) { return holdsAll(Part, Users); }) &&
        all_of(Tiled, Follows))
      continue;
    if (M.Arrays[Which].Rank > LargestRank + count_if(G.Outer, Follows))
      return HUGE_VAL;
    // With more dimensions, more of its users walk it against its layout.
    Cycles += countElements(N, Which, Users) * FreshElementCycles *
              (M.Arrays[Which].Rank > 3 ? 10 : 1);
  }
  return Cycles;
}

Mapped Mapper::mapBand(LoopSpace &Space) {
  const Group &G = Space.G;
  ArrayRef<Row> Band = ArrayRef(Space.Rows).take_front(Space.BandSize);
  // Fewer tiled rows may let the temporaries stay inside a tile.
  Mapped Best;
  double LeastSpill = HUGE_VAL;
  bool IsSpread = M.Statements.size() > MostStatementsPerFunction;
  for (unsigned Tiled = std::min<unsigned>(Band.size(), PlanNode::MaxTileRows);
       Tiled > 0; --Tiled) {
    double Spill = spilledCycles(G, Band.take_front(Tiled), G.Statements);
    // A short innermost row is better left whole.
    bool LeavesShortRow = Tiled + 1 == Band.size() && Tiled >= 3 &&
                          Space.RowExtents[Tiled] <= ShortRow;
    if (std::isinf(Spill) || (Spill >= LeastSpill && !LeavesShortRow))
      continue;
    LeastSpill = Spill;
    Space.HasLocalTemporaries =
        Spill == 0 && none_of(Temporaries, [&](const auto &Entry) {
          return M.Arrays[Entry.first].Rank > G.Outer.size() + 1 &&
                 !holdsAll(G.Statements, Entry.second) &&
                 any_of(Entry.second, [&](unsigned S) {
                   return is_contained(G.Statements, S);
                 });
        });
    bool NeedsTiles = Spill < spilledCycles(G, {}, {});
    auto Try = [&](std::optional<unsigned> TemporaryRow) {
      Space.TemporaryRow = TemporaryRow;
      Mapped Candidate = tileBand(Space, Tiled, NeedsTiles || IsSpread);
      charge(Candidate, Spill);
      Candidate.Cycles *=
          (TemporaryRow ? 1.03 : 1) * (LeavesShortRow ? 0.93 : 1);
      keepCheaper(Best, std::move(Candidate));
    };
    Try(std::nullopt);
    for (unsigned Row = 0; Row < Tiled; ++Row)
      if (any_of(Temporaries, [&](const auto &Entry) {
            const auto &[Which, Users] = Entry;
            return !Users.empty() && holdsAll(G.Statements, Users) &&
                   findDimensionFollowing(M, Which, Users, Band[Row])
                           .value_or(~0U) < M.Arrays[Which].Rank - 1 &&
                   M.Arrays[Which].Rank > 1;
          }))
        Try(Row);
  }
  return Best;
}

/// Whether \p G is too large for one tile body, and falls into parts that are
/// not inside a serial loop over \p First.
static bool isBetterInPieces(const Model &M, const Group &G, const Row &First) {
  return G.Statements.size() > MostStatementsPerFunction &&
         all_of(G.enter(M, First).clusters(M), [](const Cluster &Part) {
           return Part.Statements.size() <= MostStatementsPerFunction;
         });
}

/// Maps the statements of \p G under at least one shared loop.
Mapped Mapper::mapFused(const Group &G) {
  if (!G.hasLoopsLeft(M))
    return G.Statements.size() > 1
               ? Mapped()
               : tileBand(LoopSpace(N, G, {}, 0), 0, /*NeedsTiles=*/false);
  std::vector<Row> Band = G.findBand(N);
  if (Band.empty())
    return {};
  Group Inner = G.enter(M, Band.front());
  bool Carries = Inner.Open.size() < G.Open.size();
  // The cost model would take a block and its members for independent loops.
  if (Carries && N.countsBlocks(Band.front()))
    return inLoop(Band.front(), mapGroup(Inner));
  Mapped Best;
  double OuterMisses = 0;
  if (std::optional<LoopSpace> Space = LoopSpace::build(N, G, Band)) {
    if (!isBetterInPieces(M, G, Band.front()))
      Best = mapBand(*Space);
    Walk W = startWalk(*Space);
    OuterMisses = narrowRow(*Space, G.Statements, W, 0, 1);
  }
  // Where every loop carries a chain, a wavefront has independent points.
  if (Best.IsLatencyBound && Band.size() >= 2) {
    std::vector<Row> Skewed = Band;
    Skewed.back() = Band.back() + Band[Band.size() - 2];
    std::optional<LoopSpace> Space = LoopSpace::build(N, G, Skewed);
    Mapped Wavefront = Space ? mapBand(*Space) : Mapped();
    if (Wavefront.Cycles < 0.8 * Best.Cycles) {
      // Each lane has rows of its own, which may fall into one cache set.
      charge(Wavefront, 0.5 * Wavefront.Price.Compute);
      Best = std::move(Wavefront);
    }
  }
  // Inside a loop that carries dependences, there may be better bands.
  if (Best.Price.isPossible() &&
      (!Carries || N.StepsLeft <= 0 || !Inner.hasLoopsLeft(M)))
    return Best;
  Mapped Serial = inLoop(Band.front(), mapGroup(Inner));
  if (Serial.Price.isPossible()) {
    double Before = Serial.Price.total();
    Serial.Price.Memory += OuterMisses;
    Serial.Cycles += Serial.Price.total() - Before;
    keepCheaper(Best, std::move(Serial));
  }
  return Best;
}

/// Maps components that pass temporaries to each other.
Mapped Mapper::mapCluster(const Group &G,
                          ArrayRef<std::vector<unsigned>> Components) {
  Mapped Best = mapFused(G);
  if (Components.size() == 1)
    return Best;
  double Spill = spilledCycles(G, {}, Components);
  if (Spill >= Best.Cycles)
    return Best;
  std::vector<Mapped> Parts;
  for (const std::vector<unsigned> &Component : Components)
    Parts.push_back(mapFused(G.restrictTo(Component)));
  Mapped Apart = inSequence(std::move(Parts));
  charge(Apart, Spill);
  keepCheaper(Best, std::move(Apart));
  return Best;
}

/// The parts of a split statement work on different cells.
static bool areParts(const Model &M, ArrayRef<unsigned> Left,
                     ArrayRef<unsigned> Right) {
  return M.Statements[Left.front()].Position ==
         M.Statements[Right.front()].Position;
}

static bool shareAnArray(const Model &M, ArrayRef<unsigned> Left,
                         ArrayRef<unsigned> Right) {
  SmallVector<bool, 32> IsUsed(M.Arrays.size());
  for (unsigned S : Left)
    for (const Access &A : M.Statements[S].Accesses)
      IsUsed[A.Array] = true;
  return any_of(Right, [&](unsigned S) {
    return any_of(M.Statements[S].Accesses,
                  [&](const Access &A) { return IsUsed[A.Array]; });
  });
}

/// Fusion saves only transfers, so it is tried where those matter. Light parts
/// between two heavy ones go along with them.
void Mapper::fuseNeighbours(const Group &G, std::vector<Mapped> &Parts) {
  std::vector<Mapped> Fused;
  for (Mapped &Part : Parts) {
    auto Heavy = find_if(reverse(Fused), [&](const Mapped &Earlier) {
      return Earlier.Cycles > 0.02 * Part.Cycles;
    });
    if (Heavy != Fused.rend() && N.StepsLeft > 0) {
      auto First = std::prev(Heavy.base());
      std::vector<unsigned> All = Part.Node.Statements;
      double Apart = Part.Cycles;
      for (const Mapped &Earlier : make_range(First, Fused.end())) {
        append_range(All, Earlier.Node.Statements);
        Apart += Earlier.Cycles;
      }
      double Saving = std::min(First->Price.Memory, Part.Price.Memory);
      if (All.size() <= MostFusedStatements &&
          Saving > 0.1 * std::min(First->Price.total(), Part.Price.total()) &&
          shareAnArray(M, First->Node.Statements, Part.Node.Statements) &&
          !areParts(M, First->Node.Statements, Part.Node.Statements)) {
        Mapped Together = mapFused(G.restrictTo(All));
        if (Apart - Together.Cycles >
            0.1 * std::min(First->Cycles, Part.Cycles)) {
          Fused.erase(First, Fused.end());
          Part = std::move(Together);
        }
      }
    }
    Fused.push_back(std::move(Part));
  }
  Parts = std::move(Fused);
}

Mapped Mapper::mapGroup(const Group &G) {
  std::vector<Mapped> Parts;
  for (const Cluster &C : G.clusters(M)) {
    Parts.push_back(mapCluster(G.restrictTo(C.Statements), C.Components));
    if (!Parts.back().Price.isPossible())
      return {};
  }
  fuseNeighbours(G, Parts);
  return inSequence(std::move(Parts));
}

/// Keeps the time rows of \p Node as they are, and maps what they leave.
Mapped Mapper::mapSchedule(const Group &G, const ScheduleNode &Node) {
  if (Node.Kind == ScheduleNode::Leaf)
    return mapGroup(G);
  if (Node.Kind == ScheduleNode::Band) {
    Mapped Body = mapSchedule(G.enter(M, Node.Rows), Node.Children.front());
    for (const Row &R : reverse(Node.Rows))
      Body = inLoop(R, std::move(Body));
    return Body;
  }
  std::vector<Mapped> Parts;
  for (const ScheduleNode &Child : Node.Children)
    Parts.push_back(mapSchedule(G.restrictTo(Child.Statements), Child));
  return inSequence(std::move(Parts));
}

Expected<Plan> isochron::mapToProcessor(const Model &M,
                                        ArrayRef<Dependence> Deps,
                                        const MappingOptions &Options) {
  if (M.Statements.empty())
    return refuse("it stores nothing");
  if (any_of(M.Statements,
             [](const Statement &S) { return S.depth() > DeepestNest; }))
    return refuse("it is more than " + Twine(DeepestNest) + " loops deep");
  std::optional<ScheduleNode> Given;
  if (givesTimeRows(Options.Scheduler))
    if (Error E = computeSchedule(M, Deps, Options.Scheduler).moveInto(Given))
      return E;

  Budget Work(M.Context.ctx(), 2 * operationsFor(M));
  Nest N{M, Options, {}, SearchSteps};
  Group Whole;
  for (auto [Which, S] : enumerate(M.Statements)) {
    N.Profiles.push_back(profileStatement(M, S));
    Whole.Statements.push_back(Which);
  }
  for (auto [Which, D] : enumerate(Deps))
    Whole.Open.push_back({static_cast<unsigned>(Which), D});
  if (Error E = Work.check("measuring its loops"))
    return E;
  Mapped Best =
      Given ? Mapper(N).mapSchedule(Whole, *Given) : Mapper(N).mapGroup(Whole);
  if (Error E = Work.check("choosing a loop order"))
    return E;
  if (!Best.Price.isPossible())
    return refuse("no affine loop order was found for it");

  Plan P{std::move(Best.Node)};
  double Original = 0;
  for (unsigned S : Whole.Statements) {
    double Cycles = estimateOriginalCycles(N, Whole, S);
    Original += Cycles;
    P.OriginalCycles.push_back(Cycles / N.Profiles[S].Instances);
  }
  for (double Cycles : P.OriginalCycles)
    P.PlannedCycles.push_back(Cycles * Best.Price.total() / Original);
  double ToBeat = 0.85 * Original;
  P.IsProfitable = Best.Cycles < ToBeat;
  P.LeastThreads = 1 + static_cast<int64_t>(Best.Price.total() / ToBeat);
  // Passing a single sweep from core to core costs more than it saves.
  if (P.LeastThreads > 1 && P.Root.IsThreaded && !hasParallelRow(P.Root))
    P.IsProfitable = false;
  estimateBreakEven(N, 1 - Best.Price.total() / Original, P);
  if (Options.UseThreads && Options.UsePlacement) {
    std::vector<StatementLoad> Loads;
    for (auto [Own, Cycles] : zip(N.Profiles, P.PlannedCycles))
      Loads.push_back({Own.Extents, Cycles * Own.Instances});
    placeOnThreads(M, Deps, Loads, P.Root);
  }
  return P;
}
