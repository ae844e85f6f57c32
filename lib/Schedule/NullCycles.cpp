#include "NullCycles.h"
#include "isochron/Solver/DifferenceSystem.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using llvm::ArrayRef;

static constexpr int64_t LongestWalk = 1'000'000;

Component::Component(const UniformGraph &G, ArrayRef<unsigned> Edges,
                     CycleForm Form)
    : G(G), Form(Form) {
  for (unsigned E : Edges)
    Nodes.push_back(G.Edges[E].From);
  llvm::sort(Nodes);
  Nodes.erase(llvm::unique(Nodes), Nodes.end());
  auto Place = [&](unsigned Node) -> unsigned {
    return llvm::lower_bound(Nodes, Node) - Nodes.begin();
  };
  for (unsigned E : Edges)
    Arcs.push_back(
        {Place(G.Edges[E].From), Place(G.Edges[E].To), G.Edges[E].Weight});
  if (Form == CycleForm::Basis)
    findCycleBasis();
}

/// Each arc outside a breadth-first spanning tree closes one cycle with it.
void Component::findCycleBasis() {
  std::vector<std::vector<unsigned>> Leaving(Nodes.size());
  for (auto [Which, A] : llvm::enumerate(Arcs))
    Leaving[A.Tail].push_back(Which);
  std::vector<unsigned> Queue{0}, Entering(Nodes.size()), Depth(Nodes.size());
  Depth[0] = 1;
  for (size_t Next = 0; Next != Queue.size(); ++Next)
    for (unsigned Which : Leaving[Queue[Next]]) {
      unsigned Tail = Arcs[Which].Tail, Head = Arcs[Which].Head;
      if (Depth[Head] == 0) {
        Depth[Head] = Depth[Tail] + 1;
        Entering[Head] = Which;
        Queue.push_back(Head);
        continue;
      }
      Cycle &C = Basis.emplace_back(Cycle{{Which, 1}});
      while (Tail != Head) {
        bool IsForward = Depth[Tail] >= Depth[Head];
        unsigned &Deeper = IsForward ? Tail : Head;
        C.emplace_back(Entering[Deeper], IsForward ? 1 : -1);
        Deeper = Arcs[Entering[Deeper]].Tail;
      }
    }
}

/// Returns how often a multi-cycle of weight zero uses each arc.
std::vector<LinearExpr> Component::addNullFlow(LinearProgram &Program) const {
  std::vector<LinearExpr> Flow(Arcs.size());
  if (Form == CycleForm::Basis) {
    for (const Cycle &C : Basis) {
      LinearExpr Turns = Program.addVariable();
      for (auto [Which, Direction] : C)
        Flow[Which].add(Turns, Direction);
    }
    for (const LinearExpr &Uses : Flow)
      Program.requireNonNegative(Uses);
  } else {
    std::vector<LinearExpr> Excess(Nodes.size());
    for (auto [A, Uses] : llvm::zip_equal(Arcs, Flow)) {
      Uses = Program.addVariable();
      Excess[A.Head].add(Uses);
      Excess[A.Tail].add(Uses, -1);
    }
    for (const LinearExpr &AtNode : Excess)
      Program.requireZero(AtNode);
  }
  for (unsigned Axis = 0; Axis != G.Dimension; ++Axis) {
    LinearExpr Weight;
    for (auto [A, Uses] : llvm::zip_equal(Arcs, Flow))
      Weight.add(Uses, A.Weight[Axis]);
    Program.requireZero(Weight);
  }
  return Flow;
}

/// Multi-cycles add up, so one of them uses every arc that any does. Minimising
/// the sum of v, with flow + v >= 1, makes v zero on exactly those arcs.
std::optional<std::vector<bool>> Component::findNullEdges() const {
  LinearProgram Program;
  std::vector<std::vector<LinearExpr>> Goals;
  for (LinearExpr &Uses : addNullFlow(Program))
    Goals.push_back({std::move(Uses)});
  return Program.findAttainable(Goals);
}

/// Returns X . weight + head - tail for each arc. In the basis form the shifts
/// cancel around each cycle, so the tree's slacks give all the others.
std::vector<LinearExpr> Component::addSlacks(LinearProgram &Program,
                                             ArrayRef<LinearExpr> X) const {
  std::vector<LinearExpr> Advance(Arcs.size()), Slacks(Arcs.size());
  for (auto [A, Sum] : llvm::zip_equal(Arcs, Advance))
    Sum = dot(X, A.Weight);
  if (Form == CycleForm::Incidence) {
    std::vector<LinearExpr> Shifts(Nodes.size());
    for (LinearExpr &Shift : Shifts)
      Shift = Program.addVariable();
    for (auto [Which, A] : llvm::enumerate(Arcs))
      Slacks[Which] = Advance[Which] + Shifts[A.Head] - Shifts[A.Tail];
    return Slacks;
  }
  for (const Cycle &C : Basis) {
    LinearExpr Closing = Advance[C.front().first];
    for (auto [Which, Direction] : llvm::drop_begin(C)) {
      if (Slacks[Which].Terms.empty())
        Slacks[Which] = Program.addVariable();
      Closing.add(Advance[Which] - Slacks[Which], Direction);
    }
    Slacks[C.front().first] = std::move(Closing);
  }
  return Slacks;
}

std::optional<Component::Hyperplane>
Component::findHyperplane(const std::vector<bool> &Carried) const {
  LinearProgram Program;
  std::vector<LinearExpr> X(G.Dimension);
  LinearExpr Norm;
  for (LinearExpr &Coefficient : llvm::reverse(X)) {
    Coefficient = Program.addSignedVariable();
    Norm.add(Coefficient.magnitude());
  }
  Program.minimize(Norm);
  for (auto [Which, Slack] : llvm::enumerate(addSlacks(Program, X)))
    Program.requireNonNegative(Slack - Carried[Which]);
  Solution S = Program.solveScalable();
  if (!S)
    return std::nullopt;

  Hyperplane Result;
  for (const LinearExpr &Coefficient : X)
    Result.Vector.push_back(S[Coefficient]);
  std::vector<Difference> System;
  for (auto [Which, A] : llvm::enumerate(Arcs))
    System.push_back(
        {A.Tail, A.Head, Carried[Which] - dot(Result.Vector, A.Weight)});
  Solution Shifts = solveDifferences(Nodes.size(), System);
  if (!Shifts)
    return std::nullopt;
  for (auto [Node, Shift] : llvm::zip_equal(Nodes, Shifts.Numerators))
    Result.Shifts[Node] = Shift;
  return Result;
}

/// An Euler circuit that uses each arc as often as \p Flow says, from the first
/// node that it passes. Empty if the flow is not connected.
std::vector<unsigned> Component::findCircuit(std::vector<int64_t> Flow) const {
  std::vector<std::vector<unsigned>> Leaving(Nodes.size());
  unsigned At = Nodes.size();
  for (auto [Which, A] : llvm::enumerate(Arcs))
    if (Flow[Which] != 0) {
      Leaving[A.Tail].push_back(Which);
      At = std::min(At, A.Tail);
    }
  std::vector<unsigned> Path, Circuit;
  while (!Leaving[At].empty() || !Path.empty()) {
    if (Leaving[At].empty()) {
      Circuit.push_back(Path.back());
      At = Arcs[Path.back()].Tail;
      Path.pop_back();
      continue;
    }
    Path.push_back(Leaving[At].back());
    if (--Flow[Path.back()] == 0)
      Leaving[At].pop_back();
    At = Arcs[Path.back()].Head;
  }
  if (!isZero(Flow))
    return {};
  std::reverse(Circuit.begin(), Circuit.end());
  return Circuit;
}

/// The shortest multi-cycle often is a single walk. One that uses every arc
/// always is.
std::optional<std::vector<unsigned>> Component::findZeroWalk() const {
  for (bool UseAll : {false, true}) {
    LinearProgram Program;
    std::vector<LinearExpr> Flow = addNullFlow(Program);
    LinearExpr Length, FromStatements;
    for (auto [A, Uses] : llvm::zip_equal(Arcs, Flow)) {
      Program.requireNonNegative(Uses - UseAll);
      Length.add(Uses);
      FromStatements.add(Uses, G.isVirtual(Nodes[A.Tail]) ? 0 : 1);
    }
    Program.requireNonNegative(FromStatements - 1);
    LinearExpr Bound = Program.addVariable();
    Program.requireNonNegative(Bound - Length);
    Program.minimize(Bound);
    Solution S = Program.solveScalable();
    if (!S || S[Length] > LongestWalk)
      continue;
    std::vector<int64_t> Counts;
    for (const LinearExpr &Uses : Flow)
      Counts.push_back(S[Uses]);
    if (std::vector<unsigned> Walk = findCircuit(Counts); !Walk.empty())
      return Walk;
  }
  return std::nullopt;
}
