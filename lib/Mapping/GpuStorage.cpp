#include "GpuStorage.h"
#include "isochron/Model/Cells.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

namespace {
constexpr double RearrangingNanosecondsPerByte = 0.5;

/// The nodes from the root to one statement.
using Path = SmallVector<const PlanNode *, 12>;
} // namespace

/// The nodes that hold all of \p Statements, outermost first.
static Path findCommonPath(const PlanNode &Root,
                           ArrayRef<unsigned> Statements) {
  Path Nodes = {&Root};
  while (true) {
    auto Next = find_if(Nodes.back()->Children, [&](const PlanNode &Child) {
      return includes(Child.Statements, Statements);
    });
    if (Next == Nodes.back()->Children.end())
      return Nodes;
    Nodes.push_back(&*Next);
  }
}

static bool isPhase(const PlanNode *Node) {
  return Node->Kind == PlanNode::Tiles && !Node->IsThreaded;
}

/// Whether each iteration of \p Loops has one cell of \p Array to itself.
static bool hasCellPerIteration(const Model &M, unsigned Array,
                                ArrayRef<unsigned> Users, ArrayRef<Row> Loops) {
  isl::map Cells;
  for (unsigned S : Users)
    for (const Access &A : M.Statements[S].Accesses)
      if (A.Array == Array) {
        isl::map Own = cellsByRows(M, S, A, Loops);
        Cells = Cells.is_null() ? Own : Cells.unite(Own);
      }
  return isl_map_is_bijective(Cells.coalesce().get()) == isl_bool_true;
}

static void contract(const Model &M, const PlanNode &Root, unsigned Array,
                     ArrayRef<unsigned> Users, DeviceStorage &Storage) {
  std::vector<Row> Loops;
  bool FollowsHost = true;
  // The number of loops from which on one thread runs everything.
  std::optional<size_t> InThread;
  for (const PlanNode *Node : findCommonPath(Root, Users)) {
    FollowsHost &= Node->Kind != PlanNode::Tiles;
    if (isPhase(Node))
      InThread = Loops.size() + Node->Rows.size();
    if (Node->Kind == PlanNode::Loop) {
      Loops.push_back(Node->Rows.front());
      std::optional<unsigned> Dim;
      if (FollowsHost)
        Dim = findDimensionFollowing(M, Array, Users, Loops.back());
      FollowsHost = Dim.has_value();
      Storage.Dropped |= Dim ? 1U << *Dim : 0;
    }
    if (InThread && Loops.size() >= *InThread && !Storage.IsRegister)
      Storage.IsRegister = hasCellPerIteration(M, Array, Users, Loops);
  }
}

/// The step from one thread of a warp to the next in statement \p S.
static Vector findWarpDirection(const Model &M, const PlanNode &Root,
                                unsigned S) {
  SmallVector<const AffineForm *> Forms;
  size_t Warp = 0;
  for (const PlanNode *Node : findCommonPath(Root, S)) {
    if (isPhase(Node) && !Node->Rows.empty())
      Warp = Forms.size() + Node->Rows.size();
    if (Node->Kind == PlanNode::Loop)
      Forms.push_back(&Node->Rows.front().at(S));
  }
  return Warp ? findDirections(Forms, M.Statements[S].depth())[Warp - 1]
              : Vector();
}

/// The layout in which \p Step leads to the next element, if there is one.
static std::optional<DeviceStorage> layoutFor(const Vector &Step) {
  auto Unit = find_if(reverse(Step), [](double X) { return std::abs(X) == 1; });
  if (Unit == Step.rend() ||
      any_of(Step, [](double X) { return X != std::round(X); }))
    return std::nullopt;
  DeviceStorage Layout = layoutAlong(Step.rend() - Unit - 1);
  for (double Length : Step)
    Layout.Skew.push_back(int64_t(Length * *Unit));
  Layout.Skew[Layout.Innermost] = 0;
  return Layout;
}

static DeviceStorage chooseLayout(const Nest &N, const GpuPlan &P,
                                  unsigned Which, ArrayRef<unsigned> Users) {
  struct Use {
    const AccessShape &Shape;
    Vector Direction;
    double Instances;
  };
  std::vector<Use> Uses;
  for (unsigned S : Users)
    for (auto [A, Shape] :
         zip(N.M.Statements[S].Accesses, N.Profiles[S].Accesses))
      if (A.Array == Which)
        Uses.push_back({Shape, findWarpDirection(N.M, P.Root, S),
                        N.Profiles[S].Instances});
  const Array &Of = N.M.Arrays[Which];
  auto KernelTime = [&](const DeviceStorage &Layout) {
    double Sectors = 0;
    for (const Use &U : Uses)
      Sectors +=
          sectorsPerThread(Of, U.Shape, U.Direction, Layout) * U.Instances;
    return Sectors / MemorySectorsPerNanosecond;
  };
  double Rearranging =
      Of.IsTemporary ? 0
                     : estimateBytes(N, Which) * RearrangingNanosecondsPerByte;
  DeviceStorage Best = layoutAlong(Of.Rank - 1);
  double Least = KernelTime(Best);
  for (const Use &U : Uses)
    if (auto Layout = layoutFor(stepAlong(U.Shape, U.Direction)))
      if (double Time = KernelTime(*Layout) + Rearranging; Time < Least) {
        Least = Time;
        Best = *Layout;
      }
  return Best;
}

DeviceStorage isochron::chooseStorage(const Nest &N, const GpuPlan &P,
                                      unsigned Which, bool MayRearrange) {
  const Array &Of = N.M.Arrays[Which];
  std::vector<unsigned> Users = findUsers(N.M, Which);
  // Staged kernels count on the source's layout.
  MayRearrange &= none_of(Users, [&](unsigned S) { return P.Staged.count(S); });
  DeviceStorage Storage = MayRearrange && Of.Rank > 1
                              ? chooseLayout(N, P, Which, Users)
                              : layoutAlong(std::max(Of.Rank, 1U) - 1);
  if (Of.IsTemporary && !Users.empty())
    contract(N.M, P.Root, Which, Users, Storage);
  return Storage;
}

double isochron::estimateBytes(const Nest &N, unsigned Array) {
  double Most = 0;
  for (auto [S, P] : zip(N.M.Statements, N.Profiles))
    for (auto [A, Shape] : zip(S.Accesses, P.Accesses)) {
      if (A.Array != Array)
        continue;
      double Cells = 1;
      for (const Vector &Slopes : Shape.Slopes) {
        double Span = 1;
        for (auto [Slope, Extent] : zip(Slopes, P.Extents))
          Span += std::abs(Slope) * (Extent - 1);
        Cells *= Span;
      }
      Most = std::max(Most, Cells);
    }
  return Most * N.M.Arrays[Array].Element.Bits / 8;
}
