#include "GpuKernels.h"
#include "GpuStaged.h"
#include "GpuWindowCopies.h"
#include "isochron/Lift/AffineEmitter.h"

using namespace isochron;
using namespace llvm;

namespace {

/// The boxes of a kernel. A box's place is its number along each row.
struct Grid {
  Grid(IRBuilderBase &B, const TileCall &Call, Evaluator &Values);

  /// Leaves out the places that \p Ranges rule out in the wave that is bound.
  void narrow(IRBuilderBase &B, ArrayRef<Enclosure> Ranges, Evaluator &Values);
  Value *countBlocks(IRBuilderBase &B) const;

  SmallVector<Value *, 4> Starts, FirstPlaces, LastPlaces;
  /// In a pipeline, a block's places along the rows sum to its wave.
  bool IsPipeline = false;
  /// All the rows, or all but the last if that is not parallel.
  unsigned SpreadRows;
  Value *LastWave;
};

/// Called with the level below a Tiles node, once the loops around it are
/// bound.
using TilesAction =
    function_ref<void(const TileCall &, const GpuLevel &, Evaluator &)>;

} // namespace

Grid::Grid(IRBuilderBase &B, const TileCall &Call, Evaluator &Values)
    : SpreadRows(Call.Bounds.size()), LastWave(B.getInt64(0)) {
  for (auto [Bounds, Extent] : zip(Call.Bounds, Call.Node->Extents)) {
    IsPipeline = !Call.Node->Extents.front().IsParallel;
    SpreadRows = Call.Bounds.size() - !Extent.IsParallel;
    Starts.push_back(Values.emit(Bounds.Low));
    Values.bind(startName(FirstPlaces.size()), Starts.back());
    FirstPlaces.push_back(B.getInt64(0));
    LastPlaces.push_back(
        B.CreateSDiv(B.CreateSub(Values.emit(Bounds.High), Starts.back()),
                     B.getInt64(Extent.Size)));
    if (IsPipeline)
      LastWave = B.CreateAdd(LastWave, LastPlaces.back());
  }
}

/// Applies \p Op, the minimum or the maximum, to \p Bounds and \p Also.
static Value *emitExtreme(IRBuilderBase &B, Evaluator &Values,
                          isl_ast_expr_op_type Op,
                          ArrayRef<isl::ast_expr> Bounds,
                          ArrayRef<Value *> Also = {}) {
  SmallVector<Value *> Each(Also);
  for (const isl::ast_expr &Bound : Bounds)
    Each.push_back(Values.emit(Bound));
  return emitAffineOperator(B, Op, Each);
}

void Grid::narrow(IRBuilderBase &B, ArrayRef<Enclosure> Ranges,
                  Evaluator &Values) {
  for (auto [First, Last, Range] : zip(FirstPlaces, LastPlaces, Ranges)) {
    First = emitExtreme(B, Values, isl_ast_expr_op_max, Range.Lows, First);
    Last = emitExtreme(B, Values, isl_ast_expr_op_min, Range.Highs, Last);
  }
}

static Value *countPlaces(IRBuilderBase &B, const Grid &Boxes, unsigned Row) {
  return B.CreateAdd(B.CreateSub(Boxes.LastPlaces[Row], Boxes.FirstPlaces[Row]),
                     B.getInt64(1));
}

Value *Grid::countBlocks(IRBuilderBase &B) const {
  // The runtime declines this many, and no product overflows.
  auto Clamp = [&](Value *V) {
    return B.CreateBinaryIntrinsic(
        Intrinsic::smin,
        B.CreateBinaryIntrinsic(Intrinsic::smax, V, B.getInt64(0)),
        B.getInt64(int64_t(1) << 31));
  };
  Value *Blocks = B.getInt64(1);
  for (unsigned Row = 0; Row < SpreadRows; ++Row)
    Blocks = Clamp(B.CreateMul(Blocks, Clamp(countPlaces(B, *this, Row))));
  return Blocks;
}

/// Each level has an evaluator of its own, since all name their loops alike.
static void emitLevel(IRBuilderBase &B, const GpuLevel &L,
                      const Bindings &Bound, Evaluator Values,
                      TilesAction AtTiles = nullptr) {
  Machine Scalar;
  NestContext Nest{L.M, L.Code, Bound, Scalar};
  auto EmitTiles = [&](const TileCall &Call) {
    const GpuLevel &Inner = *L.Inner.at(Call.Node);
    for (unsigned Loop = 0; Loop < Inner.NumOuterLoops; ++Loop)
      Values.bind(L.Runner == GpuLevel::Host ? hostName(Loop) : stepName(Loop),
                  Values.valueOf(outerName(Loop)));
    AtTiles(Call, Inner, Values);
  };
  Values.forget();
  LoopEmitter(B, Nest, Values, nullptr, EmitTiles).emit(L.Code.Root);
}

static void emitPhase(IRBuilderBase &B, const TileCall &Call,
                      const GpuLevel &Body, const Bindings &Bound,
                      Evaluator &Values, Value *Thread) {
  // It has no instances.
  if (any_of(Body.Ranges, [](const auto &Ranges) { return Ranges.empty(); }))
    return;
  SmallVector<int64_t, 4> Counts = threadsAlong(*Call.Node);
  SmallVector<Value *, 4> Starts = splitThread(B, Thread, Counts), Ends;
  for (auto [Start, Ranges] : zip(Starts, Body.Ranges)) {
    SmallVector<Value *> Lows, Highs;
    for (const Enclosure &Range : Ranges) {
      Lows.push_back(emitExtreme(B, Values, isl_ast_expr_op_max, Range.Lows));
      Highs.push_back(emitExtreme(B, Values, isl_ast_expr_op_min, Range.Highs));
    }
    Start =
        B.CreateAdd(emitAffineOperator(B, isl_ast_expr_op_min, Lows), Start);
    Ends.push_back(emitAffineOperator(B, isl_ast_expr_op_max, Highs));
  }
  auto Scan = [&](auto &Self, unsigned Row) -> void {
    if (Row == Counts.size())
      return emitLevel(B, Body, Bound, Values);
    emitCount(B, Starts[Row], Ends[Row], Counts[Row], [&](Value *At) {
      Values.bind(ownName(Row), At);
      Self(Self, Row + 1);
    });
  };
  emitIf(B, B.CreateICmpULT(Thread, B.getInt64(product_of(Counts))),
         [&] { Scan(Scan, 0); });
  emitBarrier(B);
}

/// Runs \p Body for each box of the block that holds an instance, with the
/// start of the box bound.
static void forEachBox(IRBuilderBase &B, const TileCall &Call,
                       const Grid &Boxes, Value *Block, Evaluator &Values,
                       Emission Body) {
  SmallVector<Value *, 4> Places(Boxes.Starts.size());
  Value *Rest = B.CreateTrunc(Block, B.getInt32Ty());
  Value *Wave = Values.valueOf(WaveName);
  for (unsigned Row = Boxes.SpreadRows; Row-- > 0;) {
    Value *Count = B.CreateTrunc(countPlaces(B, Boxes, Row), B.getInt32Ty());
    Places[Row] = B.CreateAdd(
        Boxes.FirstPlaces[Row],
        B.CreateZExt(Row ? B.CreateURem(Rest, Count) : Rest, B.getInt64Ty()));
    Rest = B.CreateUDiv(Rest, Count);
    Wave = B.CreateSub(Wave, Places[Row]);
  }
  auto Visit = [&](Value *LastPlace) {
    for (auto [Row, Extent] : enumerate(Call.Node->Extents)) {
      Value *First = B.CreateAdd(
          Boxes.Starts[Row], B.CreateMul(Places[Row] ? Places[Row] : LastPlace,
                                         B.getInt64(Extent.Size)));
      Values.bind(firstName(Row), First);
      Values.bind(lowName(Row), First);
      Values.bind(highName(Row),
                  B.CreateAdd(First, B.getInt64(Extent.Size - 1)));
    }
    emitIf(B, asCondition(B, Values.emit(Call.IsOccupied)), Body);
  };
  if (Boxes.IsPipeline || Boxes.SpreadRows == Places.size())
    Visit(Wave);
  else
    emitCount(B, B.getInt64(0), Boxes.LastPlaces.back(), 1, Visit);
}

static void emitBlock(IRBuilderBase &B, const PlanNode &Kernel,
                      const GpuLevel &Body, Bindings Bound, Evaluator &Values,
                      const ThreadPlace &Place) {
  for (auto [Binding, A] : zip(Bound.Arrays, Body.M.Arrays))
    if (!Binding.Base)
      Binding.Base = emitSlot(B, typeOf(B, A.Element));
  if (Body.Staged)
    return emitStaged(B, Body, Kernel, Bound, Values, Place);
  if (Body.Shared)
    bindWindows(B, Body, Values, Place.Shared, Bound);
  if (Body.Runner == GpuLevel::Block)
    return emitLevel(
        B, Body, Bound, Values,
        [&](const TileCall &Call, const GpuLevel &Phase, Evaluator &Inside) {
          emitPhase(B, Call, Phase, Bound, Inside, Place.Thread);
        });
  for (auto [Row, At] :
       enumerate(splitThread(B, Place.Thread, threadsAlong(Kernel))))
    Values.bind(ownName(Row), B.CreateAdd(Values.valueOf(firstName(Row)), At));
  emitLevel(B, Body, Bound, Values);
}

static GpuModule::KernelShape shapeOf(const PlanNode &Kernel,
                                      const GpuLevel &Body) {
  GpuModule::KernelShape Shape{
      Body.M.Statements[Kernel.Statements.front()].Line};
  if (Body.Shared)
    Shape.SharedBytes = Body.Shared->Bytes;
  if (Body.Inner.empty())
    Shape.Threads = product_of(threadsAlong(Kernel));
  for (const PlanNode *Phase : make_first_range(Body.Inner))
    Shape.Threads = std::max(Shape.Threads, product_of(threadsAlong(*Phase)));
  return Shape;
}

void isochron::emitLaunches(IRBuilderBase &B, const GpuLevel &Host,
                            const LaunchSite &Site, const Evaluator &Values) {
  auto Launch = [&](const TileCall &Call, const GpuLevel &Body,
                    Evaluator &OnHost) {
    Grid Boxes(B, Call, OnHost);
    auto EmitKernel = [&](const ThreadPlace &Place) {
      Evaluator Inside = OnHost;
      Inside.forget();
      forEachBox(B, Call, Boxes, Place.Block, Inside, [&] {
        emitBlock(B, *Call.Node, Body, Site.Values, Inside, Place);
      });
    };
    emitCount(B, B.getInt64(0), Boxes.LastWave, 1, [&](Value *Wave) {
      OnHost.bind(WaveName, Wave);
      Boxes.narrow(B, Body.Places, OnHost);
      Site.Module.emitLaunch(B, Site.Region, Boxes.countBlocks(B),
                             Site.NeedsHost, shapeOf(*Call.Node, Body),
                             EmitKernel);
    });
  };
  emitLevel(B, Host, Site.Values, Values, Launch);
}

Value *isochron::emitLaunchCount(IRBuilderBase &B, const GpuLevel &Host,
                                 const Evaluator &Values) {
  Value *Total = emitSlot(B, B.getInt64Ty());
  B.CreateStore(B.getInt64(0), Total);
  auto Count = [&](const TileCall &Call, const GpuLevel &, Evaluator &OnHost) {
    Value *Waves = B.CreateAdd(Grid(B, Call, OnHost).LastWave, B.getInt64(1));
    B.CreateStore(B.CreateAdd(B.CreateLoad(B.getInt64Ty(), Total), Waves),
                  Total);
  };
  emitLevel(B, Host, {}, Values, Count);
  return B.CreateLoad(B.getInt64Ty(), Total);
}
