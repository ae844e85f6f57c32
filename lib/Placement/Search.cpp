#include "Search.h"
#include "AllocationSpace.h"
#include "Timing.h"
#include "isochron/Placement/Folding.h"
#include "isochron/Support/Rationing.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long PlacementOperations = 30'000'000;

struct Node {
  AllocationSpace Allocations;
  TimingDemands Demands;
  std::vector<Row> Time;
};

struct Branch {
  Choice Taken;
  CommunicationCost Cost;
  /// What the allocations must be orthogonal to.
  ArrayRef<IntVector> Normals;
  std::vector<DependenceCone> Spread;
};

/// The choices for one transfer, cheapest first.
struct Level {
  unsigned Transfer = 0;
  std::vector<Branch> Branches;
  /// No leaf pays less for this level and those below.
  CommunicationCost LeastFromHere;
};

CommunicationCost costOf(const Transfer &T, Strategy How, size_t Length) {
  CommunicationCost Cost{IntVector(Length), IntVector(Length)};
  if (How == Strategy::Shifted || How == Strategy::ShiftedSpread)
    ++Cost.Local[T.EmissionDimension];
  if (How == Strategy::Distant)
    ++Cost.Distant[T.EmissionDimension];
  if (How >= Strategy::Spread && !T.UtilizationVectors.empty())
    ++Cost.Local[T.Hull.Directions.size()];
  return Cost;
}

bool isUniformSelfTransfer(const Transfer &T) {
  int Depth = T.Readers.range_tuple_dim().release();
  return T.From == T.To &&
         all_of(T.Hull.Directions, [&](ArrayRef<int64_t> Direction) {
           return Direction.take_back(Depth) ==
                  Direction.drop_back(Depth).take_back(Depth);
         });
}

/// Whether \p Cones, each within one site, go backwards in none of \p Rows.
bool goesForward(ArrayRef<DependenceCone> Cones, ArrayRef<Row> Rows) {
  for (const DependenceCone &Cone : Cones)
    for (const Row &R : Rows)
      for (const IntVector &G : Cone.Points)
        if (dot(R.at(Cone.Sink).Iterators, Cone.sink(G)) <
            dot(R.at(Cone.Sink).Iterators, Cone.source(G)))
          return false;
  return true;
}

int64_t sumOfCoefficients(ArrayRef<Row> Rows) {
  int64_t Sum = 0;
  for (const Row &R : Rows)
    for (const AffineForm &Form : make_second_range(R))
      for (int64_t Coefficient : Form.Iterators)
        Sum += std::abs(Coefficient);
  return Sum;
}

/// Keeps the grid off each loop that has fewer than two iterations for every
/// processor on a side, as long as the other loops can fill it.
void avoidShortLoops(const PlacementProblem &Problem,
                     const PlacementOptions &Options, ArrayRef<Row> Time,
                     AllocationSpace &All) {
  isl::set Sizes = fixParameters(Problem.Sites, Options.Sizes);
  int64_t Side = maxNorm(shapeGrid(Options.Processors, Options.GridDimension));
  for (auto [Site, S] : enumerate(Problem.Sites.Statements)) {
    isl::set Points = S.Domain.intersect_params(Sizes);
    for (int Dim = 0; Dim < int(S.depth()); ++Dim) {
      isl::val Span = Points.dim_max_val(Dim).sub(Points.dim_min_val(Dim));
      if (!Span.lt(2 * Side - 1).is_true())
        continue;
      AllocationSpace Fewer = All;
      if (Fewer.flatten(Site, AffineForm::iterator(Dim, S.depth()).Iterators) &&
          Fewer.fillsGrid() && !Fewer.findBlindness(Time))
        All = std::move(Fewer);
    }
  }
}

class Search {
public:
  Search(const PlacementProblem &Problem, const PlacementOptions &Options,
         const TimingSolver &Timing, const Node &Root, bool IsTimeFixed)
      : Problem(Problem), Options(Options), Timing(Timing), Root(Root),
        IsTimeFixed(IsTimeFixed), Path(Problem.Transfers.size()) {
    size_t Length = 1;
    for (const Transfer &T : Problem.Transfers)
      Length = std::max(Length, T.Hull.Directions.size() + 1);
    Free = {IntVector(Length), IntVector(Length)};
  }

  Expected<Placement> run() {
    if (Error E = makeLevels())
      return E;
    Spent = 0;
    visit(Root, 0, Free);
    if (!BestRank)
      return refuse("the search for a placement exceeded its budget");
    Result.IsComplete = !isOutOfBudget();
    return std::move(Result);
  }

private:
  Error makeLevels() {
    for (auto [Which, T] : enumerate(Problem.Transfers)) {
      Level &L = Levels.emplace_back(Level{unsigned(Which)});
      auto Add = [&, &T = T](Choice C, ArrayRef<IntVector> Normals,
                             std::vector<DependenceCone> Spread = {}) {
        Branch B{C, costOf(T, C.How, Free.Local.size()), Normals,
                 std::move(Spread)};
        if (isOutOfBudget() || descend(Root, T, B))
          L.Branches.push_back(std::move(B));
      };
      Add({Strategy::Aligned}, T.Hull.Span);
      Add({Strategy::Shifted}, T.Hull.Directions);
      for (auto [Position, V] : enumerate(T.Vertices)) {
        auto Spread = Timing.findSpread(T, V);
        if (!Spread)
          return Spread.takeError();
        Add({Strategy::Spread, unsigned(Position)}, V.Hull.Span, *Spread);
        Add({Strategy::ShiftedSpread, unsigned(Position)}, V.Hull.Directions,
            *Spread);
      }
      Add({Strategy::Distant}, {});
      sort(L.Branches, [](const Branch &A, const Branch &B) {
        return std::tie(A.Taken.How, A.Taken.Vertex) <
               std::tie(B.Taken.How, B.Taken.Vertex);
      });
    }
    auto Urgency = [&](const Level &L) {
      const Transfer &T = Problem.Transfers[L.Transfer];
      return std::tuple(!isUniformSelfTransfer(T), T.EmissionDimension,
                        -int(L.Transfer));
    };
    sort(Levels, [&](auto &A, auto &B) { return Urgency(A) > Urgency(B); });
    CommunicationCost Least = Free;
    for (Level &L : reverse(Levels)) {
      if (L.Branches.empty())
        return refuse("no allocation has full rank");
      L.LeastFromHere = Least += L.Branches.front().Cost;
    }
    return Error::success();
  }

  /// Fewer rows are welcome, but more would give up parallelism.
  bool reschedule(Node &N) {
    if (IsTimeFixed || isOutOfBudget())
      return false;
    Spent += (2 + Problem.NumComputing) * (2 + Problem.NumComputing);
    std::optional<std::vector<Row>> Time =
        Timing.solve(N.Demands, Root.Time.size());
    if (Time)
      N.Time = std::move(*Time);
    return Time.has_value();
  }

  /// Makes time advance along one of the directions that nothing sees.
  bool tilt(Node &N, const AllocationSpace::Blindness &Blind) {
    for (const IntVector &Direction : Blind.Directions)
      for (unsigned Row : reverse(seq<unsigned>(N.Time.size())))
        for (const IntVector &Signed : {Direction, negated(Direction)}) {
          N.Demands.Tilts.push_back({Blind.Site, Row, Signed});
          if (reschedule(N))
            return true;
          N.Demands.Tilts.pop_back();
        }
    return false;
  }

  std::optional<Node> descend(Node N, const Transfer &T, const Branch &B) {
    Spent += Problem.NumComputing;
    if (!N.Allocations.align(T, B.Normals) || !N.Allocations.fillsGrid())
      return std::nullopt;
    append_range(N.Demands.Spreads, B.Spread);
    if (!goesForward(B.Spread, N.Time)) {
      N.Demands.Tilts.clear();
      if (!reschedule(N))
        return std::nullopt;
    }
    size_t MaxTilts =
        N.Demands.Tilts.size() + Problem.NumComputing * Options.GridDimension;
    while (auto Blind = N.Allocations.findBlindness(N.Time))
      if (N.Demands.Tilts.size() == MaxTilts || !tilt(N, *Blind))
        return std::nullopt;
    return N;
  }

  bool isOutOfBudget() const { return Spent > MaxWork; }

  void visit(const Node &N, size_t Depth, const CommunicationCost &Paid) {
    if (Depth == Levels.size())
      return visitLeaf(N, Paid);
    const Level &L = Levels[Depth];
    for (const Branch &B : L.Branches) {
      // Past the budget the descent is greedy, and ends at its first leaf.
      if (isOutOfBudget() && Leaves > 0)
        return;
      CommunicationCost Cost = Paid;
      CommunicationCost Least = Cost += B.Cost;
      if (Depth + 1 < Levels.size())
        Least += Levels[Depth + 1].LeastFromHere;
      if (BestRank && !Options.ListLeaves && Result.Best.Cost < Least)
        return;
      Path[L.Transfer] = B.Taken;
      if (std::optional<Node> Child =
              descend(N, Problem.Transfers[L.Transfer], B))
        visit(*Child, Depth + 1, Cost);
    }
  }

  /// Of equal costs, the least propagation wins, and then the smallest
  /// coefficients, which fold best onto real processors.
  void visitLeaf(const Node &N, const CommunicationCost &Cost) {
    ++Leaves;
    Spent += Problem.NumComputing * (Problem.NumComputing + Levels.size());
    std::optional<std::vector<Row>> Space = tighten(N).pickRows(N.Time);
    if (!Space)
      Space = N.Allocations.pickRows(N.Time);
    if (!Space)
      return;
    if (Options.ListLeaves)
      Result.Leaves.push_back({Path, Cost});
    Rank Own{Cost, propagationOf(*Space),
             sumOfCoefficients(N.Time) + sumOfCoefficients(*Space)};
    if (BestRank && !(Own < *BestRank))
      return;
    BestRank = Own;
    Result.Best = {Path, Cost};
    Result.Time = N.Time;
    Result.Space = std::move(*Space);
  }

  /// Spends what freedom a leaf has left: on offsets that do not grow with the
  /// parameters, then on keeping the readers of a value together.
  AllocationSpace tighten(const Node &N) const {
    AllocationSpace Tight = N.Allocations;
    auto Try = [&](function_ref<bool(AllocationSpace &)> Narrow) {
      AllocationSpace Next = Tight;
      if (Narrow(Next) && Next.fillsGrid() && !Next.findBlindness(N.Time))
        Tight = std::move(Next);
    };
    for (auto [T, Taken] : zip(Problem.Transfers, Path))
      if (Taken.How == Strategy::Shifted ||
          Taken.How == Strategy::ShiftedSpread)
        Try([&, &T = T, &Taken = Taken](AllocationSpace &Next) {
          return Next.align(T, Taken.How == Strategy::Shifted
                                   ? T.Hull.Growth
                                   : T.Vertices[Taken.Vertex].Hull.Growth);
        });
    for (const Level &L : Levels) {
      const Transfer &T = Problem.Transfers[L.Transfer];
      for (const IntVector &Direction : T.UtilizationVectors)
        Try([&](AllocationSpace &Next) {
          return Next.flatten(T.To, Direction);
        });
    }
    return Tight;
  }

  /// The sets of propagation messages, by the dimension that they really have:
  /// a value does not travel along directions that stay on one processor.
  CommunicationCost propagationOf(ArrayRef<Row> Space) const {
    CommunicationCost Cost = Free;
    for (const Transfer &T : Problem.Transfers) {
      std::vector<IntVector> Slopes;
      for (const Row &R : Space) {
        IntVector &Along = Slopes.emplace_back();
        for (const IntVector &Direction : T.UtilizationVectors)
          Along.push_back(dot(R.at(T.To).Iterators, Direction));
      }
      size_t Directions = T.UtilizationVectors.size();
      auto Still = findKernel(Slopes, Directions);
      if (size_t Moving = Directions - (Still ? Still->size() : 0))
        ++Cost.Local[T.EmissionDimension + Moving];
    }
    return Cost;
  }

  using Rank = std::tuple<CommunicationCost, CommunicationCost, int64_t>;

  const PlacementProblem &Problem;
  const PlacementOptions &Options;
  const TimingSolver &Timing;
  const Node &Root;
  bool IsTimeFixed;
  CommunicationCost Free;
  std::vector<Level> Levels;
  std::vector<Choice> Path;
  uint64_t MaxWork = grantOperations(Options.MaxWork);
  uint64_t Spent = 0, Leaves = 0;
  std::optional<Rank> BestRank;
  Placement Result;
};

} // namespace

Expected<Placement> isochron::searchTree(const PlacementProblem &Problem,
                                         const PlacementOptions &Options,
                                         const Settled *Given) {
  Budget Work(Problem.Sites.Ctx.get(), PlacementOperations);
  Expected<TimingSolver> Timing = TimingSolver::create(Problem);
  if (!Timing)
    return Timing.takeError();
  std::optional<std::vector<Row>> Time =
      Given ? Given->Time : Timing->solve({}, UINT_MAX);
  if (!Time)
    return refuse("no affine schedule was found to place the statements by");
  Expected<AllocationSpace> All =
      AllocationSpace::create(Problem, Options.GridDimension);
  if (!All)
    return All.takeError();
  if (Options.Processors != 0)
    avoidShortLoops(Problem, Options, *Time, *All);
  std::optional<std::vector<Row>> Unaligned = All->pickRows(*Time);
  if (Given)
    All->pin(Given->Space);
  Node Root{std::move(*All), {}, std::move(*Time)};
  Expected<Placement> Found =
      Search(Problem, Options, *Timing, Root, Given != nullptr).run();
  if (Found)
    Found->Unaligned = Unaligned.value_or(Found->Space);
  return Found;
}
