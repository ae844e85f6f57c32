#include "GpuStorage.h"
#include "isochron/Model/Cells.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

/// What transposing adds to the host's copy of an array, and of one that its
/// cache holds.
constexpr double RearrangingNanosecondsPerByte = 0.5,
                 CachedRearrangingNanosecondsPerByte = 0.05,
                 HostCacheBytes = 1 << 20;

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
  for (const PlanNode *Node : findPath(Root, Users)) {
    FollowsHost &= Node->Kind != PlanNode::Tiles;
    if (isPhase(*Node))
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
  if (all_of(Layout.Skew, [](int64_t Skew) { return Skew == 0; }))
    Layout.Skew.clear();
  return Layout;
}

namespace {
/// An access, as the warps make it.
struct Use {
  const AccessShape &Shape;
  Vector Direction;
  double Instances;
};
} // namespace

/// Returns false if a window has settled on the source's layout.
static bool addUses(const Nest &N, const GpuPlan &P, unsigned Array, unsigned S,
                    std::vector<Use> &Uses) {
  const PlanNode &Kernel =
      **find_if(findPath(P.Root, S),
                [](const PlanNode *Node) { return Node->IsThreaded; });
  const SharedMemory *Shared = P.sharedBy(Kernel);
  if (Shared && any_of(Shared->Windows,
                       [&](const Window &W) { return W.Array == Array; }))
    return false;
  ArrayRef<StagedOperand> Operands;
  if (Shared)
    Operands = Shared->Operands;
  int64_t Reuse = Operands.empty() ? 1 : Kernel.Extents.back().Size;
  for (auto [A, Shape] :
       zip(N.M.Statements[S].Accesses, N.Profiles[S].Accesses)) {
    if (A.Array != Array)
      continue;
    const StagedOperand *Fetched = nullptr;
    for (const StagedOperand &Operand : Operands)
      Fetched = Operand.Access == Shape.Cell ? &Operand : Fetched;
    Uses.push_back({Shape, findWarpDirection(N.M, {}, P.Root, S, Fetched),
                    N.Profiles[S].Instances / Reuse});
  }
  return true;
}

DeviceStorage isochron::chooseLayout(const Nest &N, const GpuPlan &P,
                                     unsigned Which, bool MayRearrange) {
  const Array &Of = N.M.Arrays[Which];
  DeviceStorage Best = layoutAlong(std::max(Of.Rank, 1U) - 1);
  std::vector<Use> Uses;
  if (!MayRearrange || Of.Rank < 2 ||
      !all_of(
          findUsers(N.M, Which),
          [&](unsigned S) { return addUses(N, P, Which, S, Uses); }))
    return Best;
  auto KernelTime = [&](const DeviceStorage &Layout) {
    double Sectors = 0;
    for (const Use &U : Uses)
      Sectors +=
          sectorsPerThread(Of, U.Shape, U.Direction, Layout) * U.Instances;
    return Sectors / MemorySectorsPerNanosecond;
  };
  double Bytes = Of.IsTemporary ? 0 : estimateBytes(N, Which);
  double Rearranging =
      Bytes * (Bytes > HostCacheBytes ? RearrangingNanosecondsPerByte
                                      : CachedRearrangingNanosecondsPerByte);
  double Least = KernelTime(Best);
  for (const Use &U : Uses)
    if (auto Layout = layoutFor(stepAlong(U.Shape, U.Direction)))
      if (double Time = KernelTime(*Layout) + Rearranging; Time < Least) {
        Least = Time;
        Best = *Layout;
      }
  return Best;
}

void isochron::contractTemporaries(GpuPlan &P) {
  for (auto [Which, A] : enumerate(P.M.Arrays))
    if (std::vector<unsigned> Users = findUsers(P.M, Which);
        A.IsTemporary && !Users.empty())
      contract(P.M, P.Root, Which, Users, P.Storage[Which]);
}

double isochron::estimateBytes(const Nest &N, unsigned Array, size_t Fixed) {
  double Most = 0;
  for (auto [S, P] : zip(N.M.Statements, N.Profiles))
    for (auto [A, Shape] : zip(S.Accesses, P.Accesses)) {
      if (A.Array != Array)
        continue;
      double Cells = 1;
      for (const Vector &Slopes :
           drop_begin(Shape.Slopes, std::min(Fixed, Shape.Slopes.size()))) {
        double Span = 1;
        for (auto [Slope, Extent] : zip(Slopes, P.Extents))
          Span += std::abs(Slope) * (Extent - 1);
        Cells *= Span;
      }
      Most = std::max(Most, Cells);
    }
  return Most * N.M.Arrays[Array].Element.Bits / 8;
}
