#include "Timing.h"
#include "isochron/Schedule/Feautrier.h"
#include "isochron/Schedule/RowProgram.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace isochron;
using namespace llvm;

static void requireEqual(RowProgram &Program, const RowProgram::Form &A,
                         const RowProgram::Form &B) {
  for (auto [First, Second] : zip_equal(A.Iterators, B.Iterators))
    Program.requireZero(First - Second);
  for (auto [First, Second] : zip_equal(A.Parameters, B.Parameters))
    Program.requireZero(First - Second);
  Program.requireZero(A.Constant - B.Constant);
}

TimingSolver::TimingSolver(const PlacementProblem &Problem) : Problem(Problem) {
  append_range(Computing, seq(Problem.NumComputing));
  Sizes = findSizes(Problem.Sites, Computing);
}

Expected<TimingSolver> TimingSolver::create(const PlacementProblem &Problem) {
  TimingSolver Solver(Problem);
  auto Cones = computeCones(Problem.Sites, Problem.Causality, Solver.Sizes);
  if (!Cones)
    return Cones.takeError();
  Solver.Causality = std::move(*Cones);
  return Solver;
}

Expected<std::vector<DependenceCone>>
TimingSolver::findSpread(const Transfer &T,
                         const Transfer::Vertex &From) const {
  Dependence Spread{T.To, T.To};
  Spread.Relation = From.Reader.reverse().apply_range(T.Readers).coalesce();
  return computeCones(Problem.Sites, Spread, Sizes);
}

std::optional<Row>
TimingSolver::solveRow(const TimingDemands &Demands, unsigned Level,
                       std::vector<DependenceCone> &Open) const {
  RowProgram Program(Problem.Sites, Computing, Open, Sizes);
  if (Problem.SharesSchedule)
    for (unsigned Site : drop_begin(Computing))
      requireEqual(Program, Program.form(0), Program.form(Site));
  for (const DependenceCone &Cone : Demands.Spreads)
    Program.requireDistance(Cone, 0);
  for (const Tilt &T : Demands.Tilts) {
    if (T.Level != Level)
      continue;
    LinearExpr Advance = -1;
    for (auto [Coefficient, Step] :
         zip(Program.form(T.Site).Iterators, T.Direction))
      Advance.add(Coefficient, Step);
    Program.requireNonNegative(Advance);
  }

  std::vector<LinearExpr> Missed;
  LinearExpr Total;
  for (const DependenceCone &Cone : Open) {
    Total.add(Missed.emplace_back(Program.addVariable()));
    Program.requireNonNegative(1 - Missed.back());
    Program.requireDistance(Cone, 1 - Missed.back());
  }
  Program.minimize(Total);
  Program.minimize(Program.iteratorNorm());
  Program.minimize(Program.parameterNorm());
  Program.minimize(Program.constantNorm());
  Solution S = Program.solveRational();
  if (!S || maxNorm(S.Numerators) > INT32_MAX)
    return std::nullopt;

  std::vector<DependenceCone> Left;
  for (auto [Cone, IsMissed] : zip(Open, Missed))
    if (S[IsMissed] != 0)
      Left.push_back(Cone);
  if (Left.size() == Open.size())
    return std::nullopt;
  Open = std::move(Left);
  return Program.extract(S);
}

std::optional<std::vector<Row>>
TimingSolver::solve(const TimingDemands &Demands, unsigned MaxRows) const {
  std::vector<Row> Rows;
  std::vector<DependenceCone> Open = Causality;
  while (!Open.empty()) {
    std::optional<Row> Next;
    if (Rows.size() < MaxRows)
      Next = solveRow(Demands, Rows.size(), Open);
    if (!Next)
      return std::nullopt;
    Rows.push_back(std::move(*Next));
  }
  return Rows;
}

/// Writes the times of \p Node into \p Rows from \p Level on.
static void addTimes(const ScheduleNode &Node, size_t Level,
                     std::vector<Row> &Rows) {
  bool IsSequence = Node.Kind == ScheduleNode::Sequence;
  size_t Next = Level + (IsSequence ? 1 : Node.Rows.size());
  Rows.resize(std::max(Rows.size(), Next));
  for (auto [Offset, R] : enumerate(Node.Rows))
    Rows[Level + Offset].insert(R.begin(), R.end());
  for (auto [Position, Child] : enumerate(Node.Children)) {
    if (IsSequence)
      for (unsigned Site : Child.Statements)
        Rows[Level][Site].Constant = int64_t(Position);
    addTimes(Child, Next, Rows);
  }
}

/// The first loop, by position, in which no pair of \p Deps goes backwards and
/// some go forwards. It is empty if there is none.
static Row findCarryingLoop(const Model &M, ArrayRef<unsigned> Sites,
                            ArrayRef<Dependence> Deps) {
  for (unsigned Dim = 0;; ++Dim) {
    Row Loop;
    for (unsigned Site : Sites) {
      if (Dim == M.Statements[Site].depth())
        return {};
      Loop[Site] = AffineForm::iterator(Dim, M.Statements[Site].depth());
    }
    bool Carries = false;
    auto GoesForwards = [&](const Dependence &D) {
      isl::set Distances = distancesIn(M, D, Loop);
      Carries = Carries || Distances.dim_max_val(0).is_pos().is_true();
      return !Distances.dim_min_val(0).lt(0).is_true();
    };
    if (all_of(Deps, GoesForwards) && Carries)
      return Loop;
  }
}

/// A cycle of many sites makes a linear program that takes too long. This puts
/// the components in sequence, and runs the large ones in a loop that they have
/// already. Returns false, having changed nothing, if none has such a loop.
static bool peelLargeCycles(const Model &M, std::vector<Dependence> &Open,
                            std::vector<Row> &Rows) {
  constexpr size_t LargestCycle = 16;
  std::vector<std::pair<unsigned, unsigned>> Edges;
  for (const Dependence &D : Open)
    Edges.emplace_back(D.Source, D.Sink);
  std::vector<std::vector<unsigned>> Components =
      findComponents(to_vector(seq<unsigned>(M.Statements.size())), Edges);
  Row Order, Loops;
  for (auto [Position, Sites] : enumerate(Components))
    for (unsigned Site : Sites)
      Order[Site].Constant = int64_t(Position);
  std::vector<std::vector<Dependence>> Inside(Components.size());
  for (const Dependence &D : Open)
    if (Order[D.Source].Constant == Order[D.Sink].Constant)
      Inside[Order[D.Sink].Constant].push_back(D);
  for (auto [Sites, Deps] : zip(Components, Inside))
    if (Sites.size() > LargestCycle)
      Loops.merge(findCarryingLoop(M, Sites, Deps));
  if (Loops.empty())
    return false;
  Open.clear();
  for (std::vector<Dependence> &Deps : Inside)
    for (Dependence &D : Deps) {
      if (Loops.count(D.Sink))
        D.Relation = restrictToEqual(M, D, Loops);
      if (!D.Relation.is_empty().is_true())
        Open.push_back(std::move(D));
    }
  Rows.push_back(std::move(Order));
  Rows.push_back(std::move(Loops));
  return true;
}

Expected<std::vector<Row>>
isochron::scheduleInParts(const PlacementProblem &Problem) {
  Model Computing = Problem.Sites;
  Computing.Statements.resize(Problem.NumComputing);
  std::vector<Dependence> Open = Problem.Causality;
  std::vector<Row> Rows;
  {
    constexpr unsigned long OperationsPerDependence = 100'000;
    Budget Work(Computing.Ctx.get(),
                OperationsPerDependence * (Open.size() + 1));
    while (!Work.failed() && peelLargeCycles(Computing, Open, Rows))
      continue;
    if (Error E = Work.check("finding the loops of time"))
      return E;
  }
  Expected<ScheduleNode> Root = findFeautrierSchedule(Computing, Open);
  if (!Root)
    return Root.takeError();
  addTimes(*Root, Rows.size(), Rows);
  for (Row &R : Rows)
    for (unsigned Site : seq(Problem.NumComputing))
      R.try_emplace(Site);
  return Rows;
}
