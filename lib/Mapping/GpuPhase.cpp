#include "GpuPhase.h"
#include "llvm/Support/MathExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr int64_t WarpThreads = 32;
/// For one thread: an instance that waits for the cache, and one operation.
constexpr double InstanceNanoseconds = 40, OperationNanoseconds = 1;
/// For the whole device, with operands in shared memory.
constexpr double OperationsPerNanosecond = 20'000;

class PhaseMapper {
public:
  PhaseMapper(const LoopSpace &Space, ArrayRef<unsigned> Parallel,
              const PlanNode &Body, double Runs)
      : Space(Space), M(Space.N.M), Order(Parallel), Body(Body), Runs(Runs) {}

  GpuPart run(bool UsePlacement);

private:
  std::vector<Row> rows() const;
  std::vector<Row> allRows() const;
  bool isRagged() const;
  const Vector &direction(unsigned S, unsigned Row) const;
  double threadsOf(unsigned S) const;
  double lengthOf(unsigned S) const;
  double countSectors(unsigned Row) const;
  GpuLoad measure() const;
  std::optional<SharedMemory> findOperands(unsigned Sides) const;
  void tryStaging(unsigned Sides, int64_t Side, int64_t Grain, GpuPart &Best);
  void stage(GpuPart &Best);

  const LoopSpace &Space;
  const Model &M;
  /// The parallel rows. Neighbouring threads differ in the last.
  SmallVector<unsigned> Order;
  const PlanNode &Body;
  double Runs;
};

} // namespace

PlanNode isochron::enclose(PlanNode::NodeKind Kind, ArrayRef<Row> Rows,
                           PlanNode Child) {
  PlanNode Node{Kind, Child.Statements, Rows};
  Node.Children.push_back(std::move(Child));
  return Node;
}

PlanNode isochron::encloseInLoops(ArrayRef<Row> Rows, PlanNode Child) {
  for (const Row &R : reverse(Rows))
    Child = enclose(PlanNode::Loop, R, std::move(Child));
  return Child;
}

PlanNode isochron::makePhase(ArrayRef<Row> Rows, ArrayRef<double> Lengths,
                             PlanNode Body) {
  PlanNode Phase =
      enclose(PlanNode::Tiles, Rows, encloseInLoops(Rows, std::move(Body)));
  Phase.Extents.resize(Rows.size());
  int64_t Left = BlockThreads;
  for (unsigned Which = Rows.size(); Which-- > 0;) {
    int64_t Size = std::min<int64_t>(Left, PowerOf2Ceil(Lengths[Which]));
    if (Which > 0)
      Size = std::min(Size, WarpThreads);
    Phase.Extents[Which] = {Size, 1, 1, /*IsParallel=*/true};
    Left /= Size;
  }
  return Phase;
}

PlanNode isochron::makeFlatKernel(PlanNode Phase) {
  PlanNode Kernel{PlanNode::Tiles, Phase.Statements, Phase.Rows};
  Kernel.Extents = Phase.Extents;
  Kernel.IsThreaded = true;
  Kernel.Children.push_back(std::move(Phase));
  return Kernel;
}

Vector isochron::findWarpDirection(const Model &M, ArrayRef<Row> Outer,
                                   const PlanNode &Root, unsigned S,
                                   const StagedOperand *Operand) {
  SmallVector<const AffineForm *> Forms;
  for (const Row &R : Outer)
    Forms.push_back(&R.at(S));
  // The loops of the innermost Tiles node.
  size_t First = 0, Count = 0;
  for (const PlanNode *Node : findPath(Root, S)) {
    if (Node->Kind == PlanNode::Tiles) {
      First = Forms.size();
      Count = Node->Rows.size();
    }
    if (Node->Kind == PlanNode::Loop)
      Forms.push_back(&Node->Rows.front().at(S));
  }
  std::vector<Vector> Directions =
      findDirections(Forms, M.Statements[S].depth());
  if (Operand && Operand->IsFetchedAlongChunk)
    return Directions.back();
  if (Operand && Operand->Across)
    return Directions[First + *Operand->Across];
  return Count ? Directions[First + Count - 1] : Vector();
}

isl::map isochron::cellsByRows(const Model &M, unsigned Which, const Access &A,
                               ArrayRef<Row> Rows) {
  return A.Relation.intersect_params(M.Context).apply_domain(
      applyRows(M, Which, Rows).as_map());
}

double isochron::sectorsPerThread(const Array &Of, const AccessShape &Shape,
                                  const Vector &Direction,
                                  const DeviceStorage &Layout) {
  if (Of.Rank == 0 || !movesAlong(Shape, Direction))
    return 1.0 / WarpThreads;
  Vector Step = stepAlong(Shape, Direction);
  // The profile may have folded away a last dimension of constant subscripts.
  Step.resize(Of.Rank);
  double Along = Step[Layout.Innermost];
  for (auto [Length, Skew] : zip(Step, Layout.Skew))
    Length -= Skew * Along;
  if (iteratorsMovedBy(Step) != 1U << Layout.Innermost)
    return 1;
  return std::min(1.0, std::abs(Along) * bytesOf(Of.Element) / SectorBytes);
}

std::vector<Row> PhaseMapper::rows() const {
  std::vector<Row> Rows;
  for (unsigned Which : Order)
    Rows.push_back(Space.Rows[Which]);
  return Rows;
}

/// Those of the host, the threads, and the loops of a body that is one nest.
std::vector<Row> PhaseMapper::allRows() const {
  std::vector<Row> All = Space.G.Outer;
  append_range(All, rows());
  for (const PlanNode *Loop = &Body; Loop->Kind == PlanNode::Loop;
       Loop = &Loop->Children.front())
    All.push_back(Loop->Rows.front());
  return All;
}

/// Whether the threads' loops differ in their bounds.
bool PhaseMapper::isRagged() const {
  unsigned S = Body.Statements.front(), First = Space.G.Outer.size(),
           End = First + Order.size();
  std::vector<Row> All = allRows();
  isl::set Points = pointsIn(M, S, All);
  return !isl::manage(
              isl_set_intersect(isl_set_eliminate(Points.copy(), isl_dim_set,
                                                  First, End - First),
                                isl_set_eliminate(Points.copy(), isl_dim_set,
                                                  End, All.size() - End)))
              .is_subset(Points)
              .is_true();
}

const Vector &PhaseMapper::direction(unsigned S, unsigned Row) const {
  return Space.Geometries.at(S).Directions[Row];
}

double PhaseMapper::threadsOf(unsigned S) const {
  double Threads = 1;
  for (unsigned Row : Order)
    Threads *= Space.Geometries.at(S).Extents[Row];
  return Threads;
}

/// The instances that one thread runs in one launch.
double PhaseMapper::lengthOf(unsigned S) const {
  return std::max(1.0, Space.N.Profiles[S].Instances / Runs / threadsOf(S));
}

/// The store of statement \p S that some loop under \p Node keeps.
static const Operation *findKept(const Model &M, const PlanNode &Node,
                                 unsigned S) {
  for (OperationRef Ref : Node.Kept)
    if (Ref.Statement == S)
      return &M.Statements[S].Body[Ref.Operation];
  for (const PlanNode &Child : Node.Children)
    if (const Operation *Store = findKept(M, Child, S))
      return Store;
  return nullptr;
}

/// Whether the last subscript takes only a few values, as a record's fields do.
static bool picksField(const AccessShape &Shape, const Profile &P) {
  constexpr double MostFields = 16;
  double Span = 1;
  for (auto [Slope, Extent] : zip(Shape.Slopes.back(), P.Extents))
    Span += std::abs(Slope) * (Extent - 1);
  return Span < MostFields;
}

/// The traffic if warps run along \p Row. Accesses that differ by a constant
/// count once, and temporaries, and records that are swept again and again, can
/// be laid out to suit.
double PhaseMapper::countSectors(unsigned Row) const {
  double Sectors = 0;
  for (unsigned S : Body.Statements) {
    const Profile &P = Space.N.Profiles[S];
    const Statement &Own = M.Statements[S];
    const Operation *Kept = findKept(M, Body, S);
    for (auto [Which, A, Shape] : enumerate(Own.Accesses, P.Accesses)) {
      bool IsRepeat = false;
      for (unsigned Earlier = 0; Earlier < Which; ++Earlier)
        IsRepeat |= Own.Accesses[Earlier].Array == A.Array &&
                    Own.Accesses[Earlier].IsWrite == A.IsWrite &&
                    P.Accesses[Earlier].Slopes == Shape.Slopes;
      const Array &Of = M.Arrays[A.Array];
      if (IsRepeat || Of.Rank == 0)
        continue;
      double Each = 1;
      bool IsPliant = Of.IsTemporary || (Runs > 1 && picksField(Shape, P));
      for (unsigned Dim = IsPliant ? 0 : Of.Rank - 1; Dim < Of.Rank; ++Dim)
        Each = std::min(Each, sectorsPerThread(Of, Shape, direction(S, Row),
                                               layoutAlong(Dim)));
      bool IsKept = Kept && P.Accesses[Kept->Ref].Cell == Shape.Cell;
      Sectors += Each * P.Instances / (IsKept ? lengthOf(S) : 1);
    }
  }
  // A short row leaves part of each warp idle.
  return Sectors * std::max(1.0, WarpThreads / Space.RowExtents[Row]);
}

GpuLoad PhaseMapper::measure() const {
  GpuLoad Load{Runs};
  for (unsigned S : Body.Statements) {
    double Each = InstanceNanoseconds +
                  OperationNanoseconds * M.Statements[S].Body.size();
    Load.Path += Runs * lengthOf(S) * Each;
    Load.Work += Space.N.Profiles[S].Instances * Each;
  }
  Load.Sectors = Order.empty() ? 0 : countSectors(Order.back());
  return Load;
}

/// Describes the loads if the block spans the last \p Sides rows. A load can be
/// shared along each row that is a direction of its utilization set; none may
/// move along two rows of the block.
std::optional<SharedMemory> PhaseMapper::findOperands(unsigned Sides) const {
  unsigned S = Body.Statements.front();
  const Statement &Own = M.Statements[S];
  const Profile &P = Space.N.Profiles[S];
  unsigned Accumulator = P.Accesses[findKept(M, Body, S)->Ref].Cell;
  std::vector<Row> All = allRows();

  SharedMemory Result;
  for (unsigned Which = 0; Which < Own.Accesses.size(); ++Which) {
    if (P.Accesses[Which].Cell != Which || Which == Accumulator)
      continue;
    const Access &A = Own.Accesses[Which];
    std::vector<Row> Needed = All;
    auto Moves = [&](unsigned Position) {
      std::vector<Row> Fewer = Needed;
      Fewer[Position][S] = {};
      if (!cellsByRows(M, S, A, Fewer).is_single_valued().is_true())
        return true;
      Needed = std::move(Fewer);
      return false;
    };
    StagedOperand Operand{Which};
    Operand.MovesInChunk = Moves(All.size() - 1);
    for (unsigned Row = Order.size() - Sides; Row < Order.size(); ++Row)
      if (Moves(Space.G.Outer.size() + Row) &&
          std::exchange(Operand.Across, Row))
        return std::nullopt;
    const Array &Of = M.Arrays[A.Array];
    Operand.IsFetchedAlongChunk =
        Operand.MovesInChunk &&
        (!Operand.Across ||
         sectorsPerThread(Of, P.Accesses[Which],
                          direction(S, Order[*Operand.Across]),
                          layoutAlong(Of.Rank - 1)) == 1);
    Result.Operands.push_back(Operand);
  }
  return Result;
}

/// Gives each operand of \p S its place.
static void layOut(SharedMemory &Stage, const Model &M, const Statement &S,
                   int64_t Side, int64_t Grain) {
  constexpr int64_t WidestAccess = 16;
  for (StagedOperand &Operand : Stage.Operands) {
    ValueType Type = M.Arrays[S.Accesses[Operand.Access].Array].Element;
    int64_t Element = bytesOf(Type);
    if (Operand.Across) {
      if (Type.Bits >= 32)
        Operand.VectorLength = std::min(Grain, WidestAccess / Element);
      // This puts the values of a chunk in different banks.
      int64_t Padding = std::max(8 / Element, Operand.VectorLength);
      Operand.Pitch = Side + (Operand.IsFetchedAlongChunk ? Padding : 0);
    }
    Operand.Offset = Stage.Bytes;
    Stage.Bytes += alignTo(
        Operand.Pitch * (Operand.MovesInChunk ? StagedChunk : 1) * Element,
        WidestAccess);
  }
  Stage.IsDoubled = 2 * Stage.Bytes <= MostSharedBytes;
  Stage.Bytes *= Stage.IsDoubled ? 2 : 1;
}

void PhaseMapper::tryStaging(unsigned Sides, int64_t Side, int64_t Grain,
                             GpuPart &Best) {
  std::optional<SharedMemory> Stage = findOperands(Sides);
  if (!Stage || Stage->Operands.empty())
    return;
  unsigned S = Body.Statements.front();
  const Statement &Own = M.Statements[S];
  layOut(*Stage, M, Own, Side, Grain);
  double Bytes = 0;
  for (const StagedOperand &Operand : Stage->Operands)
    Bytes += bytesOf(M.Arrays[Own.Accesses[Operand.Access].Array].Element) /
             std::pow(Side, Sides - Operand.Across.has_value());
  double Instances = Space.N.Profiles[S].Instances;
  double Operations = Own.Body.size();
  double Time =
      std::max({Runs * lengthOf(S) * Operations * OperationNanoseconds,
                Instances * Operations / OperationsPerNanosecond,
                Instances * Bytes / SectorBytes / MemorySectorsPerNanosecond});
  if (Stage->Bytes > MostSharedBytes || Time >= Best.KernelTime)
    return;

  PlanNode Threads = encloseInLoops(rows(), Body);
  for (auto [Position, Op] : enumerate(Own.Body))
    for (const StagedOperand &Operand : Stage->Operands)
      if (Op.Kind == Operation::Load &&
          Space.N.Profiles[S].Accesses[Op.Ref].Cell == Operand.Access)
        Threads.Packed.push_back({S, unsigned(Position)});
  Best.OnHost = enclose(PlanNode::Tiles, rows(), std::move(Threads));
  Best.OnHost.IsThreaded = true;
  for (unsigned Row = 0; Row < Order.size(); ++Row)
    Best.OnHost.Extents.push_back(Row + Sides < Order.size()
                                      ? TileExtent{1, 1, 1, true}
                                      : TileExtent{Side, 1, Grain, true});
  Best.Shared = {{S, std::move(*Stage)}};
  Best.KernelTime = Time;
}

void PhaseMapper::stage(GpuPart &Best) {
  constexpr size_t LargestBody = 64, LargestBodyOfBigTiles = 16;
  constexpr double ShortestLoop = 8;
  if (Order.empty() || Body.Kept.empty())
    return;
  // Points beyond the domain are computed too, from arbitrary values.
  const Statement &Own = M.Statements[Body.Statements.front()];
  if (Own.Body.size() > LargestBody ||
      lengthOf(Body.Statements.front()) < ShortestLoop ||
      any_of(Own.Body, [](const Operation &Op) {
        return Op.Cost >= Operation::Divide || Op.Predicate || Op.Offset;
      }))
    return;
  // 64 doubles take half of a thread's registers, which leaves too few for the
  // addresses of a third row, or for a test at each point.
  bool FitsBigTiles =
      Own.Body.size() <= LargestBodyOfBigTiles &&
      ((Order.size() <= 2 && !isRagged()) ||
       M.Arrays[Own.Accesses[Own.Body.back().Ref].Array].Element.Bits <= 32);
  double Across = Space.RowExtents[Order.back()];
  for (unsigned Other = Order.size() - 1; Other-- > 0 && Best.Shared.empty();) {
    std::swap(Order[Other], Order[Order.size() - 2]);
    double Shorter = std::min(Across, Space.RowExtents[Order.end()[-2]]);
    if (Shorter >= 128 && FitsBigTiles)
      tryStaging(2, 128, 8, Best);
    if (Shorter >= 16 && Best.Shared.empty())
      tryStaging(2, 64, 4, Best);
  }
  if (Best.Shared.empty() && Across >= 16)
    tryStaging(1, 64, 1, Best);
}

GpuPart PhaseMapper::run(bool UsePlacement) {
  if (!UsePlacement) {
    std::reverse(Order.begin(), Order.end());
  } else if (!Order.empty()) {
    std::map<unsigned, double> Sectors;
    for (unsigned Row : Order)
      Sectors[Row] = countSectors(Row);
    sort(Order, [&](unsigned L, unsigned R) {
      return std::pair(-Sectors[L], L) < std::pair(-Sectors[R], R);
    });
  }
  GpuPart Part;
  Vector Lengths;
  for (unsigned Row : Order)
    Lengths.push_back(Space.RowExtents[Row]);
  Part.InBlock = makePhase(rows(), Lengths, Body);
  Part.OnHost = makeFlatKernel(Part.InBlock);
  Part.Load = measure();
  Part.Launches = Runs;
  Part.KernelTime = std::max({Part.Load.Path, Part.Load.Work / ResidentThreads,
                              Part.Load.Sectors / MemorySectorsPerNanosecond});
  if (UsePlacement)
    stage(Part);
  return Part;
}

GpuPart isochron::mapPhase(const LoopSpace &Space, ArrayRef<unsigned> Parallel,
                           const PlanNode &Body, double Runs,
                           bool UsePlacement) {
  return PhaseMapper(Space, Parallel, Body, Runs).run(UsePlacement);
}
