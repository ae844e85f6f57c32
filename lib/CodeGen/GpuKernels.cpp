#include "GpuKernels.h"
#include "GpuStaged.h"
#include "isochron/Lift/AffineEmitter.h"

using namespace isochron;
using namespace llvm;

namespace {

/// The blocks of a kernel, along each of its rows.
struct Grid {
  Grid(IRBuilderBase &B, const TileCall &Call, Evaluator &Values);

  SmallVector<Value *, 4> Starts, Counts;
  /// In a pipeline, a block's places along the rows sum to its wave, so the
  /// last row is not spread over the blocks.
  bool IsPipeline;
  Value *LastWave, *BlocksPerWave;
};

/// Called with the level below a Tiles node, once the loops around it are
/// bound.
using TilesAction =
    function_ref<void(const TileCall &, const Level &, Evaluator &)>;

} // namespace

Grid::Grid(IRBuilderBase &B, const TileCall &Call, Evaluator &Values)
    : IsPipeline(!Call.Bounds.empty() && !Call.Node->Extents[0].IsParallel),
      LastWave(B.getInt64(0)), BlocksPerWave(B.getInt64(1)) {
  // The runtime declines this many, and no product overflows.
  auto Clamp = [&](Value *V) {
    return B.CreateBinaryIntrinsic(Intrinsic::umin, V,
                                   B.getInt64(int64_t(1) << 31));
  };
  for (auto [Bounds, Extent] : zip(Call.Bounds, Call.Node->Extents)) {
    Starts.push_back(Values.emit(Bounds.Low));
    Value *Last =
        B.CreateSDiv(B.CreateSub(Values.emit(Bounds.High), Starts.back()),
                     B.getInt64(Extent.Size));
    Counts.push_back(B.CreateAdd(Last, B.getInt64(1)));
    if (IsPipeline)
      LastWave = B.CreateAdd(LastWave, Last);
  }
  for (Value *Count : drop_end(Counts, IsPipeline))
    BlocksPerWave = Clamp(B.CreateMul(BlocksPerWave, Clamp(Count)));
}

/// Each level has an evaluator of its own, since all name their loops alike.
static void emitLevel(IRBuilderBase &B, const Level &L, const Bindings &Bound,
                      Evaluator Values, TilesAction AtTiles = nullptr) {
  Machine Scalar;
  NestContext Nest{L.M, L.Code, Bound, Scalar};
  auto EmitTiles = [&](const TileCall &Call) {
    const Level &Inner = *L.Inner.at(Call.Node);
    for (unsigned Loop = 0; Loop < Inner.NumOuterLoops; ++Loop)
      Values.bind(L.Runner == Level::Host ? hostName(Loop) : stepName(Loop),
                  Values.valueOf(outerName(Loop)));
    AtTiles(Call, Inner, Values);
  };
  Values.forget();
  LoopEmitter(B, Nest, Values, nullptr, EmitTiles).emit(L.Code.Root);
}

static void emitPhase(IRBuilderBase &B, const TileCall &Call, const Level &Body,
                      const Bindings &Bound, Evaluator &Values, Value *Thread) {
  SmallVector<int64_t, 4> Counts = threadsAlong(*Call.Node);
  SmallVector<Value *, 4> Starts = splitThread(B, Thread, Counts), Ends;
  auto Extreme = [&](isl_ast_expr_op_type Op, ArrayRef<isl::ast_expr> Bounds) {
    SmallVector<Value *> Each;
    for (const isl::ast_expr &Bound : Bounds)
      Each.push_back(Values.emit(Bound));
    return emitAffineOperator(B, Op, Each);
  };
  for (auto [Start, Ranges] : zip(Starts, Body.Ranges)) {
    SmallVector<Value *> Lows, Highs;
    for (const Enclosure &Range : Ranges) {
      Lows.push_back(Extreme(isl_ast_expr_op_max, Range.Lows));
      Highs.push_back(Extreme(isl_ast_expr_op_min, Range.Highs));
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

/// Binds the start of the block, and returns whether it holds any instance.
static Value *placeBlock(IRBuilderBase &B, const TileCall &Call,
                         const Grid &Blocks, Value *Block, Value *Wave,
                         Evaluator &Values) {
  SmallVector<Value *, 4> Places(Blocks.Counts.size());
  Value *Rest = B.CreateTrunc(Block, B.getInt32Ty());
  for (unsigned Row = Places.size() - Blocks.IsPipeline; Row-- > 0;) {
    Value *Count = B.CreateTrunc(Blocks.Counts[Row], B.getInt32Ty());
    Places[Row] =
        B.CreateZExt(Row ? B.CreateURem(Rest, Count) : Rest, B.getInt64Ty());
    Rest = B.CreateUDiv(Rest, Count);
    Wave = B.CreateSub(Wave, Places[Row]);
  }
  if (Blocks.IsPipeline)
    Places.back() = Wave;
  for (auto [Row, Extent] : enumerate(Call.Node->Extents)) {
    Value *First = B.CreateAdd(
        Blocks.Starts[Row], B.CreateMul(Places[Row], B.getInt64(Extent.Size)));
    Values.bind(firstName(Row), First);
    Values.bind(lowName(Row), First);
    Values.bind(highName(Row), B.CreateAdd(First, B.getInt64(Extent.Size - 1)));
  }
  return asCondition(B, Values.emit(Call.IsOccupied));
}

static void emitBlock(IRBuilderBase &B, const PlanNode &Kernel,
                      const Level &Body, Bindings Bound, Evaluator &Values,
                      const ThreadPlace &Place) {
  for (auto [Binding, A] : zip(Bound.Arrays, Body.M.Arrays))
    if (!Binding.Base)
      Binding.Base = emitSlot(B, typeOf(B, A.Element));
  if (Body.Staged)
    return emitStaged(B, Body, Kernel, Bound, Values, Place);
  if (Body.Runner == Level::Block)
    return emitLevel(
        B, Body, Bound, Values,
        [&](const TileCall &Call, const Level &Phase, Evaluator &Inside) {
          emitPhase(B, Call, Phase, Bound, Inside, Place.Thread);
        });
  for (auto [Row, At] :
       enumerate(splitThread(B, Place.Thread, threadsAlong(Kernel))))
    Values.bind(ownName(Row), B.CreateAdd(Values.valueOf(firstName(Row)), At));
  emitLevel(B, Body, Bound, Values);
}

static GpuModule::KernelShape shapeOf(const PlanNode &Kernel,
                                      const Level &Body) {
  GpuModule::KernelShape Shape{
      Body.M.Statements[Kernel.Statements.front()].Line};
  if (Body.Staged)
    Shape.SharedBytes = Body.Staged->Layout->SharedBytes;
  if (Body.Inner.empty())
    Shape.Threads = product_of(threadsAlong(Kernel));
  for (const PlanNode *Phase : make_first_range(Body.Inner))
    Shape.Threads = std::max(Shape.Threads, product_of(threadsAlong(*Phase)));
  return Shape;
}

void isochron::emitLaunches(IRBuilderBase &B, const Level &Host,
                            const LaunchSite &Site, const Evaluator &Values) {
  auto Launch = [&](const TileCall &Call, const Level &Body,
                    Evaluator &OnHost) {
    Grid Blocks(B, Call, OnHost);
    emitCount(B, B.getInt64(0), Blocks.LastWave, 1, [&](Value *Wave) {
      Site.Module.emitLaunch(
          B, Site.Region, Blocks.BlocksPerWave, Site.NeedsHost,
          shapeOf(*Call.Node, Body), [&](const ThreadPlace &Place) {
            Evaluator Inside = OnHost;
            Inside.forget();
            emitIf(B, placeBlock(B, Call, Blocks, Place.Block, Wave, Inside),
                   [&] {
                     emitBlock(B, *Call.Node, Body, Site.Values, Inside, Place);
                   });
          });
    });
  };
  emitLevel(B, Host, Site.Values, Values, Launch);
}

Value *isochron::emitLaunchCount(IRBuilderBase &B, const Level &Host,
                                 const Evaluator &Values) {
  Value *Total = emitSlot(B, B.getInt64Ty());
  B.CreateStore(B.getInt64(0), Total);
  auto Count = [&](const TileCall &Call, const Level &, Evaluator &OnHost) {
    Value *Waves = B.CreateAdd(Grid(B, Call, OnHost).LastWave, B.getInt64(1));
    B.CreateStore(B.CreateAdd(B.CreateLoad(B.getInt64Ty(), Total), Waves),
                  Total);
  };
  emitLevel(B, Host, {}, Values, Count);
  return B.CreateLoad(B.getInt64Ty(), Total);
}
