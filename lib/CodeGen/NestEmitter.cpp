#include "isochron/CodeGen/NestEmitter.h"
#include "Bounds.h"
#include "LoopEmitter.h"
#include "NestValues.h"
#include "ShapeTest.h"
#include "TeamTables.h"
#include "Workspace.h"
#include "isochron/Lift/AffineEmitter.h"
#include "isochron/Mapping/Mapper.h"
#include "isochron/Model/Printer.h"
#include "isochron/Runtime/Tiles.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include <cmath>

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long SizeTestOperations = 1'000'000;

static_assert(PlanNode::MaxTileRows == runtime::MaxTileRank);

/// What one run of the nest has set up.
struct NestRun {
  const Workspace &Space;
  const SizeTable &Sizes;
  const TeamTables &Team;
  bool Force;
};

/// Outlines the variants of a Tiles node and hands them to the tile walker.
class TileEmitter {
public:
  TileEmitter(IRBuilderBase &B, const NestContext &Nest, Evaluator &Values,
              const NestRun &Run, Value *Member = nullptr)
      : B(B), Nest(Nest), Values(Values), Run(Run), Member(Member),
        Parent(*B.GetInsertBlock()->getParent()) {}

  /// Emits the loops around the tiles, and the tiles.
  void emitRoot();
  /// The same as a function that every member of a team runs.
  void emitTeam(Value *Cycles);

private:
  void emit(const TileCall &Call);
  void callWalker(const TileCall &Call, Value *Band, Value *Frame, Value *Box);
  Function *outline(unsigned BoxRows, StringRef Suffix, Type *Result,
                    function_ref<void(Function &, Evaluator &)> Body);
  Value *emitFrame(ArrayRef<Function *> Outlined);
  Constant *describeBand(const PlanNode &Node, ArrayRef<Function *> Outlined);

  IRBuilderBase &B;
  const NestContext &Nest;
  Evaluator &Values;
  const NestRun &Run;
  /// Inside a team's function, the thread that runs it.
  Value *Member;
  Function &Parent;
};

} // namespace

void isochron::bindParameters(Evaluator &Values, const Model &M,
                              ArrayRef<Value *> Parameters) {
  for (auto [Name, V] : zip_equal(parameterNames(M), Parameters))
    Values.bind(Name, V);
}

Value *isochron::emitWork(IRBuilderBase &B, Evaluator &Values,
                          const WorkEstimate &Work) {
  Value *Sum = nullptr;
  for (const WorkEstimate::Term &Term : Work.Terms) {
    Value *Product =
        B.getInt64(std::lround(Term.CyclesPerInstance * WorkScale) + 1);
    for (const isl::ast_expr &Length : Term.Lengths)
      Product = B.CreateMul(Values.emit(Length), Product);
    Sum = Sum ? B.CreateAdd(Sum, Product) : Product;
  }
  return Sum;
}

/// The work as the runtime takes it; when forced, enough for any threads.
static Value *emitCycles(IRBuilderBase &B, Evaluator &Values,
                         const WorkEstimate &Work, bool Force) {
  if (Force)
    return B.getInt64(runtime::Unlimited);
  return B.CreateSDiv(emitWork(B, Values, Work), B.getInt64(WorkScale));
}

static WorkEstimate estimateWholeNest(const Model &M, const Plan &P,
                                      ArrayRef<double> CyclesPerInstance) {
  return estimateWork(M, P.Root.Statements, CyclesPerInstance,
                      [&](unsigned S) { return M.Statements[S].Domain; });
}

static Value *boxField(IRBuilderBase &B, Value *Box, unsigned Row,
                       bool IsHigh) {
  return B.CreateConstGEP1_64(B.getInt64Ty(), Box,
                              Row + (IsHigh ? runtime::MaxTileRank : 0));
}

/// The body may use the parent's values freely; emitFrame() passes them in.
Function *
TileEmitter::outline(unsigned BoxRows, StringRef Suffix, Type *Result,
                     function_ref<void(Function &, Evaluator &)> Body) {
  // The frame, a box or a member, and the thread's buffers.
  SmallVector<Type *> Arguments(Result->isVoidTy() ? 3 : 2, B.getPtrTy());
  Function *F = Function::Create(FunctionType::get(Result, Arguments, false),
                                 GlobalValue::InternalLinkage,
                                 Parent.getName() + Suffix, Parent.getParent());
  F->addFnAttrs(
      AttrBuilder(B.getContext(), Parent.getAttributes().getFnAttrs()));
  IRBuilderBase::InsertPointGuard Resume(B);
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "entry", F));
  B.SetCurrentDebugLocation({});
  Evaluator Inside = Values;
  Inside.forget();
  for (unsigned Row = 0; Row < BoxRows; ++Row)
    for (bool IsHigh : {false, true})
      Inside.bind(
          IsHigh ? highName(Row) : lowName(Row),
          B.CreateLoad(B.getInt64Ty(), boxField(B, F->getArg(1), Row, IsHigh)));
  Body(*F, Inside);
  return F;
}

Captures isochron::findCaptures(ArrayRef<Function *> Outlined) {
  Captures Captured;
  for (Function *F : Outlined)
    for (Instruction &I : instructions(F))
      for (Use &Operand : I.operands()) {
        auto *Defined = dyn_cast<Instruction>(Operand);
        auto *Passed = dyn_cast<Argument>(Operand);
        if ((Defined && Defined->getFunction() != F) ||
            (Passed && Passed->getParent() != F))
          Captured[Operand].push_back(&Operand);
      }
  return Captured;
}

Value *TileEmitter::emitFrame(ArrayRef<Function *> Outlined) {
  Captures Captured = findCaptures(Outlined);
  SmallVector<Type *> Types;
  for (Value *V : Captured.keys())
    Types.push_back(V->getType());
  StructType *FrameTy = StructType::get(B.getContext(), Types);
  Value *Frame = emitSlot(B, FrameTy);
  for (auto [Field, Entry] : enumerate(Captured)) {
    B.CreateStore(Entry.first, B.CreateStructGEP(FrameTy, Frame, Field));
    SmallDenseMap<Function *, Value *> Loaded;
    for (Use *Operand : Entry.second) {
      Function *F = cast<Instruction>(Operand->getUser())->getFunction();
      Value *&Copy = Loaded[F];
      if (!Copy) {
        IRBuilder<> AtEntry(&F->getEntryBlock(), F->getEntryBlock().begin());
        Copy = AtEntry.CreateLoad(
            Types[Field],
            AtEntry.CreateStructGEP(FrameTy, F->getArg(0), Field));
      }
      Operand->set(Copy);
    }
  }
  return Frame;
}

/// A runtime::TileBand.
Constant *TileEmitter::describeBand(const PlanNode &Node,
                                    ArrayRef<Function *> Outlined) {
  auto Sliding = max_element(Node.Extents, [](auto &Left, auto &Right) {
    return Left.Drift < Right.Drift;
  });
  SmallVector<Constant *> Fields = {
      B.getInt64(Node.Rows.size()),
      B.getInt64(findRows(Node, &TileExtent::IsParallel)),
      B.getInt64(Sliding - Node.Extents.begin()),
      B.getInt64(Node.Extents.empty() ? 0 : Sliding->Drift),
      Run.Sizes.addressOf(Node)};
  appendPerRow(B, Fields, Node, &TileExtent::MinSize);
  appendPerRow(B, Fields, Node, &TileExtent::Grain);
  append_range(Fields, Outlined);
  Fields.resize(sizeof(runtime::TileBand) / 8,
                ConstantPointerNull::get(B.getPtrTy()));
  return emitRecord(B, ".band", Fields);
}

void TileEmitter::emit(const TileCall &Call) {
  bool HasFast = Call.Variants.size() > 1;
  SmallVector<Function *, 3> Outlined;
  Outlined.push_back(
      outline(Call.Bounds.size(), ".classify", B.getInt64Ty(),
              [&](Function &, Evaluator &Inside) {
                auto Holds = [&](const isl::ast_expr &Test) {
                  return asCondition(B, Inside.emit(Test));
                };
                Value *Kind = B.CreateSelect(
                    HasFast ? Holds(Call.NeedsGeneral) : B.getTrue(),
                    B.getInt64(runtime::General), B.getInt64(runtime::Fast));
                B.CreateRet(B.CreateSelect(Holds(Call.IsOccupied), Kind,
                                           B.getInt64(runtime::Empty)));
              }));
  for (const isl::ast_node &Variant : Call.Variants)
    Outlined.push_back(
        outline(Call.Bounds.size(), Outlined.size() == 1 ? ".tile" : ".fast",
                B.getVoidTy(), [&](Function &F, Evaluator &Inside) {
                  LoopEmitter(B, Nest, Inside, F.getArg(2)).emit(Variant);
                  B.CreateRetVoid();
                }));

  Value *Box =
      emitSlot(B, ArrayType::get(B.getInt64Ty(), sizeof(runtime::Box) / 8));
  for (auto [Row, Bounds] : enumerate(Call.Bounds)) {
    B.CreateStore(Values.emit(Bounds.Low), boxField(B, Box, Row, false));
    B.CreateStore(Values.emit(Bounds.High), boxField(B, Box, Row, true));
  }
  Value *Band = describeBand(*Call.Node, Outlined),
        *Frame = emitFrame(Outlined);
  callWalker(Call, Band, Frame, Box);
}

void TileEmitter::callWalker(const TileCall &Call, Value *Band, Value *Frame,
                             Value *Box) {
  const PlanNode &Node = *Call.Node;
  Value *Cycles = Node.IsThreaded ? emitCycles(B, Values, Call.Work, Run.Force)
                                  : B.getInt64(0);
  if (Node.InTeam)
    callRuntime(B, "isochron_run_phase", B.getVoidTy(),
                {Band, Frame, Box, Member, Run.Team.describePhase(B, Node),
                 Run.Team.emitOffset(Values, Node), Cycles});
  else if (Node.IsThreaded)
    callRuntime(B, "isochron_run_tiles_threaded", B.getVoidTy(),
                {Band, Frame, Box, Run.Space.Record, Cycles});
  else
    callRuntime(B, "isochron_run_tiles", B.getVoidTy(),
                {Band, Frame, Box, Run.Space.PrivateArea});
}

void TileEmitter::emitRoot() {
  auto EmitTiles = [&](const TileCall &Call) { emit(Call); };
  LoopEmitter(B, Nest, Values, Run.Space.PrivateArea, EmitTiles)
      .emit(Nest.Code.Root);
}

void TileEmitter::emitTeam(Value *Cycles) {
  Function *Body =
      outline(0, ".member", B.getVoidTy(), [&](Function &F, Evaluator &Inside) {
        TileEmitter(B, Nest, Inside, Run, F.getArg(1)).emitRoot();
        B.CreateRetVoid();
      });
  callRuntime(B, "isochron_run_team", B.getVoidTy(),
              {Run.Team.describeNest(B, Body), emitFrame(Body),
               Run.Team.emitAxes(B, Values), Run.Space.Record, Cycles,
               Run.Team.emitSteps(B, Values)});
}

Value *isochron::emitSizeTest(IRBuilderBase &B, const Model &M, const Plan &P,
                              ArrayRef<Value *> Parameters) {
  Budget Limit(M.Context.ctx(), SizeTestOperations);
  WorkEstimate Work = estimateWholeNest(M, P, P.OriginalCycles);
  if (Limit.failed())
    return B.getFalse();
  Evaluator Values(B);
  bindParameters(Values, M, Parameters);
  return B.CreateICmpSGT(
      emitWork(B, Values, Work),
      B.getInt64(std::lround(P.BreakEvenCycles * WorkScale)));
}

Error isochron::emitNest(IRBuilderBase &B, const Model &M,
                         ArrayRef<Dependence> Deps, const Plan &P,
                         const Bindings &Bound, BasicBlock *Bail,
                         const EmitOptions &Options) {
  bool TestsShape = !Options.Force && !P.PlannedPadded.empty();
  Program Code;
  WorkEstimate Work;
  std::optional<TeamTables> Team;
  {
    Budget Limit(M.Context.ctx(), operationsFor(M));
    Code = lowerPlan(M, Deps, P, Options.Target);
    Team.emplace(M, P);
    if (Code.IsThreaded || TestsShape)
      Work = estimateWholeNest(M, P, P.PlannedCycles);
    if (Error E = Limit.check("generating its loops"))
      return E;
  }
  NestContext Nest{M, Code, Bound, Options.Target};
  Evaluator Values(B);
  bindParameters(Values, M, Bound.Parameters);
  if (TestsShape)
    continueIf(B, emitShapeTest(B, Values, P, Work), Bail);
  Value *Cycles =
      Code.IsThreaded ? emitCycles(B, Values, Work, Options.Force) : nullptr;
  SizeTable Sizes(B, Code, Options.Target);
  Workspace Space = emitAcquire(B, Nest, Values, Sizes, Cycles,
                                Options.Force ? 1 : P.LeastThreads, Bail);
  NestRun Run{Space, Sizes, *Team, Options.Force};
  TileEmitter Tiles(B, Nest, Values, Run);
  if (Team->hasTeam())
    Tiles.emitTeam(Cycles);
  else
    Tiles.emitRoot();
  emitRelease(B, Space);
  return Error::success();
}
