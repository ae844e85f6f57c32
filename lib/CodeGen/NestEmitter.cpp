#include "isochron/CodeGen/NestEmitter.h"
#include "Bounds.h"
#include "LoopEmitter.h"
#include "NestValues.h"
#include "Workspace.h"
#include "isochron/Lift/AffineEmitter.h"
#include "isochron/Model/Printer.h"
#include "isochron/Runtime/Tiles.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include <cmath>

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long LoweringOperations = 20'000'000;
constexpr unsigned long OperationsPerStatement = 100'000;
constexpr unsigned long SizeTestOperations = 1'000'000;

static_assert(PlanNode::MaxTileRows == runtime::MaxTileRank);

/// Outlines the variants of a Tiles node and hands them to the tile walker.
class TileEmitter {
public:
  TileEmitter(IRBuilderBase &B, const NestContext &Nest, Evaluator &Values,
              const Workspace &Space, bool Force)
      : B(B), Nest(Nest), Values(Values), Space(Space), Force(Force),
        Parent(*B.GetInsertBlock()->getParent()) {}

  void emit(const TileCall &Call);

private:
  Function *outline(const TileCall &Call, StringRef Suffix, Type *Result,
                    function_ref<void(Function &, Evaluator &)> Body);
  Value *emitFrame(ArrayRef<Function *> Outlined);
  Constant *describeBand(const PlanNode &Node, ArrayRef<Function *> Outlined);

  IRBuilderBase &B;
  const NestContext &Nest;
  Evaluator &Values;
  const Workspace &Space;
  bool Force;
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
    return B.getInt64(INT64_MAX);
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
TileEmitter::outline(const TileCall &Call, StringRef Suffix, Type *Result,
                     function_ref<void(Function &, Evaluator &)> Body) {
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
  for (unsigned Row = 0; Row < Call.Bounds.size(); ++Row)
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
  uint64_t ParallelRows = 0;
  for (auto [Row, Extent] : enumerate(Node.Extents))
    ParallelRows |= uint64_t(Extent.IsParallel) << Row;
  SmallVector<Constant *> Fields = {B.getInt64(Node.Rows.size()),
                                    B.getInt64(ParallelRows)};
  for (auto Length :
       {&TileExtent::Size, &TileExtent::MinSize, &TileExtent::Grain})
    for (unsigned Row = 0; Row < runtime::MaxTileRank; ++Row)
      Fields.push_back(B.getInt64(
          Row < Node.Extents.size() ? Node.Extents[Row].*Length : 1));
  append_range(Fields, Outlined);
  Fields.resize(sizeof(runtime::TileBand) / 8,
                ConstantPointerNull::get(B.getPtrTy()));
  Constant *Band = ConstantStruct::getAnon(Fields);
  return new GlobalVariable(*Parent.getParent(), Band->getType(), true,
                            GlobalValue::PrivateLinkage, Band,
                            Parent.getName() + ".band");
}

void TileEmitter::emit(const TileCall &Call) {
  bool HasFast = Call.Variants.size() > 1;
  SmallVector<Function *, 3> Outlined;
  Outlined.push_back(outline(
      Call, ".classify", B.getInt64Ty(), [&](Function &, Evaluator &Inside) {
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
        outline(Call, Outlined.size() == 1 ? ".tile" : ".fast", B.getVoidTy(),
                [&](Function &F, Evaluator &Inside) {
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
  if (!Call.Node->IsThreaded) {
    callRuntime(B, "isochron_run_tiles", B.getVoidTy(),
                {Band, Frame, Box, Space.PrivateArea});
    return;
  }
  Value *Cycles = emitCycles(B, Values, Call.Work, Force);
  callRuntime(B, "isochron_run_tiles_threaded", B.getVoidTy(),
              {Band, Frame, Box, Space.Record, Cycles});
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
  Program Code;
  WorkEstimate Work;
  {
    Budget Limit(M.Context.ctx(), LoweringOperations + OperationsPerStatement *
                                                           M.Statements.size());
    Code = lowerPlan(M, Deps, P, Options.Target);
    if (Code.IsThreaded)
      Work = estimateWholeNest(M, P, P.PlannedCycles);
    if (Error E = Limit.check("generating its loops"))
      return E;
  }
  NestContext Nest{M, Code, Bound, Options.Target};
  Evaluator Values(B);
  bindParameters(Values, M, Bound.Parameters);
  Value *Cycles =
      Code.IsThreaded ? emitCycles(B, Values, Work, Options.Force) : nullptr;
  Workspace Space = emitAcquire(B, Nest, Values, Cycles,
                                P.NeedsThreads && !Options.Force, Bail);
  TileEmitter Tiles(B, Nest, Values, Space, Options.Force);
  auto EmitTiles = [&](const TileCall &Call) { Tiles.emit(Call); };
  LoopEmitter(B, Nest, Values, Space.PrivateArea, EmitTiles).emit(Code.Root);
  emitRelease(B, Space);
  return Error::success();
}
