#include "GpuFlatKernels.h"
#include "GpuWindows.h"
#include "Sequence.h"

using namespace isochron;
using namespace llvm;

/// Calls \p Visit on the host's nodes and the kernels, children first, with the
/// loops around each.
static void walkHost(PlanNode &Node, std::vector<Row> Outer,
                     function_ref<void(PlanNode &, ArrayRef<Row>)> Visit) {
  if (!Node.IsThreaded) {
    std::vector<Row> Inner = Outer;
    append_range(Inner, Node.Rows);
    for (PlanNode &Child : Node.Children)
      walkHost(Child, Inner, Visit);
  }
  Visit(Node, Outer);
}

static bool isPlainKernel(const GpuPlan &P, const PlanNode &Node) {
  return Node.IsThreaded && isFlat(Node) && !P.sharedBy(Node);
}

/// What a thread of a flat kernel runs.
static const PlanNode &bodyOf(const PlanNode &Kernel) {
  const PlanNode *Body = &Kernel.Children.front().Children.front();
  for (size_t Loops = Kernel.Rows.size(); Loops > 0; --Loops)
    Body = &Body->Children.front();
  return *Body;
}

/// By array, a warp's step in the accesses that cost each thread a sector on
/// every trip of a long loop.
static std::map<unsigned, Vector> findScattered(const Nest &N, const GpuPlan &P,
                                                const PlanNode &Kernel,
                                                ArrayRef<Row> Outer) {
  constexpr double ShortestSweep = 16;
  std::map<unsigned, Vector> Steps;
  for (unsigned S : Kernel.Statements) {
    const Profile &Own = N.Profiles[S];
    if (count_if(Own.Extents, [&](double X) { return X >= ShortestSweep; }) < 2)
      continue;
    Vector Warp = findWarpDirection(N.M, Outer, Kernel, S);
    for (auto [A, Shape] : zip(N.M.Statements[S].Accesses, Own.Accesses))
      if (const DeviceStorage &Layout = P.Storage[A.Array];
          Layout.Skew.empty() &&
          sectorsPerThread(N.M.Arrays[A.Array], Shape, Warp, Layout) == 1)
        Steps[A.Array] = stepAlong(Shape, Warp);
  }
  return Steps;
}

/// Returns whether it added any.
static bool addWindows(const Nest &N, GpuPlan &P, PlanNode &Kernel,
                       ArrayRef<Row> Outer) {
  constexpr int64_t Threads = 64, Stretch = 32;
  std::map<unsigned, Vector> Scattered = findScattered(N, P, Kernel, Outer);
  if (Scattered.empty())
    return false;
  std::vector<Row> Rows = Outer;
  append_values(Rows, Kernel.Rows.front(), bodyOf(Kernel).Rows.front());
  SharedMemory Shared;
  for (const Reach &R : findReaches(N, Kernel.Statements, Rows)) {
    unsigned Array = R.AtPoint.Array, Innermost = P.Storage[Array].Innermost;
    if (Scattered.count(Array) &&
        std::abs(R.AtPoint.Dimensions[Innermost].Origin.Iterators.back()) == 1)
      addWindow(Shared, N.M, R.over({Threads, Stretch}), Innermost,
                Scattered[Array]);
  }
  if (Shared.Windows.empty())
    return false;
  P.Shared[Kernel.Statements.front()] = std::move(Shared);
  Kernel.Extents.front().Size = Threads;
  Kernel.Children.front().Extents = Kernel.Extents;
  Kernel.Rows.push_back(Rows.back());
  Kernel.Extents.push_back({Stretch});
  return true;
}

static void appendParts(const PlanNode &Node, std::vector<PlanNode> &Parts) {
  if (Node.Kind != PlanNode::Sequence)
    return Parts.push_back(Node);
  for (const PlanNode &Child : Node.Children)
    appendParts(Child, Parts);
}

/// A flat kernel over \p Rows, with the boxes of \p Like.
static PlanNode makeKernelLike(const PlanNode &Like, std::vector<Row> Rows,
                               PlanNode Body) {
  Vector Sizes;
  for (auto [R, Extent] : zip(Rows, Like.Extents)) {
    Row Own;
    for (unsigned S : Body.Statements)
      Own[S] = R.at(S);
    R = std::move(Own);
    Sizes.push_back(Extent.Size);
  }
  return makeFlatKernel(makePhase(Rows, Sizes, std::move(Body)));
}

/// Whether \p Loop uses a temporary with just one cell for each thread, which
/// would leave its register if the loop were cut.
static bool carriesScalar(const Model &M, const PlanNode &Loop,
                          size_t OuterLoops) {
  return any_of(Loop.Statements, [&](unsigned S) {
    return any_of(M.Statements[S].Accesses, [&](const Access &A) {
      return M.Arrays[A.Array].IsTemporary &&
             M.Arrays[A.Array].Rank <= OuterLoops + 1;
    });
  });
}

/// Each loop that gets windows becomes a kernel of its own.
static PlanNode splitAtSweeps(const Nest &N, GpuPlan &P, const PlanNode &Kernel,
                              ArrayRef<Row> Outer) {
  std::vector<PlanNode> Parts, Plain, Kernels;
  appendParts(bodyOf(Kernel), Parts);
  auto EndPlain = [&] {
    if (!Plain.empty())
      Kernels.push_back(makeKernelLike(Kernel, Kernel.Rows,
                                       makeSequence(std::exchange(Plain, {}))));
  };
  for (const PlanNode &Part : Parts) {
    PlanNode Sweep = makeKernelLike(Kernel, Kernel.Rows, Part);
    if (Part.Kind == PlanNode::Loop &&
        !carriesScalar(N.M, Part, Outer.size()) &&
        addWindows(N, P, Sweep, Outer)) {
      EndPlain();
      Kernels.push_back(std::move(Sweep));
    } else {
      Plain.push_back(Part);
    }
  }
  EndPlain();
  return makeSequence(std::move(Kernels));
}

void isochron::addSweepWindows(const Nest &N, GpuPlan &P) {
  walkHost(P.Root, {}, [&](PlanNode &Node, ArrayRef<Row> Outer) {
    if (isPlainKernel(P, Node) && Node.Rows.size() == 1)
      Node = splitAtSweeps(N, P, Node, Outer);
  });
}

/// The values that the instances of \p Kernel have in \p Rows.
static isl::set pointsOf(const Model &M, const PlanNode &Kernel,
                         ArrayRef<Row> Rows) {
  return pointsIn(M, Kernel.Statements, Rows)
      .intersect_params(M.Context)
      .coalesce();
}

/// Whether each thread of \p Second needs only its own work in \p First, and
/// one grid is no larger for holding both. \p Rows start with \p Outer.
static bool mayMerge(const GpuPlan &P, const PlanNode &First,
                     const PlanNode &Second, ArrayRef<Row> Outer,
                     ArrayRef<Row> Rows) {
  for (const Dependence &D : P.Deps)
    if (is_contained(First.Statements, D.Source) &&
        is_contained(Second.Statements, D.Sink) &&
        !restrictToEqual(P.M, D, Outer)
             .is_subset(restrictToEqual(P.M, D, Rows))
             .is_true())
      return false;
  isl::set Earlier = pointsOf(P.M, First, Rows),
           Later = pointsOf(P.M, Second, Rows);
  return Later.is_subset(Earlier).is_true() ||
         Earlier.is_subset(Later).is_true();
}

static bool mergeInto(const GpuPlan &P, PlanNode &First, const PlanNode &Second,
                      ArrayRef<Row> Outer) {
  // Longer kernels run short of registers.
  constexpr size_t MostStatements = 12;
  if (!isPlainKernel(P, First) || !isPlainKernel(P, Second) ||
      First.Statements.size() + Second.Statements.size() > MostStatements ||
      !llvm::equal(First.Extents, Second.Extents,
                   [](const TileExtent &L, const TileExtent &R) {
                     return L.Size == R.Size;
                   }))
    return false;
  std::vector<Row> Rows = Outer;
  for (auto [Own, Other] : zip(First.Rows, Second.Rows)) {
    Row &Both = Rows.emplace_back(Own);
    for (unsigned S : Second.Statements)
      Both[S] = Other.at(S);
  }
  if (!mayMerge(P, First, Second, Outer, Rows))
    return false;
  First = makeKernelLike(First, ArrayRef(Rows).drop_front(Outer.size()),
                         makeSequence({bodyOf(First), bodyOf(Second)}));
  return true;
}

void isochron::mergeFlatKernels(GpuPlan &P) {
  walkHost(P.Root, {}, [&](PlanNode &Node, ArrayRef<Row> Outer) {
    if (Node.Kind != PlanNode::Sequence)
      return;
    std::vector<PlanNode> Parts, Merged;
    appendParts(Node, Parts);
    for (PlanNode &Part : Parts)
      if (Merged.empty() || !mergeInto(P, Merged.back(), Part, Outer))
        Merged.push_back(std::move(Part));
    Node = makeSequence(std::move(Merged));
  });
}
