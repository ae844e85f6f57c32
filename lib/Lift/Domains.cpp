/// \file
/// Gets the iteration domains from Polly.
///
/// Polly is shown a skeleton: the nest's control flow, with each condition
/// rebuilt in 64 bits from the iterators and the parameters. That keeps out all
/// that its detection would reject and that lifting models itself.
#include "Spaces.h"
#include "isochron/Support/Refusal.h"
#include "polly/ScopBuilder.h"
#include "polly/ScopDetection.h"
#include "polly/ScopInfo.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DominanceFrontier.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// Polly has no budget for building domains, so their input is bounded.
constexpr unsigned MaxBranches = 256;

namespace {

/// Lives in a context of its own, where Polly's remarks reach no user.
class Skeleton {
public:
  Skeleton(Scratch &Nest, Evaluator &Values, Spaces &Isl);

  LLVMContext Context;
  Module Container{"skeleton", Context};
  Function *F = nullptr;
  BasicBlock *Start = nullptr;
  DenseMap<const BasicBlock *, BasicBlock *> Blocks;
  /// A block on the back edge of each loop.
  DenseMap<const Loop *, BasicBlock *> BackEdges;
  /// The value that stands for each parameter that it uses.
  std::map<unsigned, Value *> Parameters;

private:
  Value *emitParameter(const Monomial &Product);
  Value *emitAtom(const Atom &A);
  Value *emit(const Polynomial &P);
  Value *emit(const Condition &C);
  void emitLoop(const Loop &L);
  void emitBranch(BasicBlock &BB);

  Scratch &Nest;
  Evaluator &Values;
  Spaces &Isl;
  IRBuilder<> B{Context};
  DenseMap<const Loop *, Value *> Iterators;
};

} // namespace

Value *Skeleton::emitParameter(const Monomial &Product) {
  unsigned Index = Isl.parameter(Product);
  Value *&Known = Parameters[Index];
  if (Known)
    return Known;
  IRBuilder<> Early(F->getEntryBlock().getTerminator());
  LoadInst *Load = Early.CreateLoad(
      B.getInt64Ty(),
      Early.CreateConstGEP1_32(B.getInt64Ty(), F->getArg(0), Index));
  int64_t Limit = int64_t(1) << ParameterBits;
  Load->setMetadata(
      LLVMContext::MD_range,
      MDNode::get(Context, {ConstantAsMetadata::get(B.getInt64(-Limit)),
                            ConstantAsMetadata::get(B.getInt64(Limit))}));
  return Known = Load;
}

Value *Skeleton::emitAtom(const Atom &A) {
  if (A.Kind == Atom::Iterator)
    return Iterators.at(A.Owner);
  Value *First = emit(A.First), *Second = emit(A.Second);
  if (A.Kind == Atom::Min || A.Kind == Atom::Max)
    return B.CreateBinaryIntrinsic(
        A.Kind == Atom::Min ? Intrinsic::smin : Intrinsic::smax, First, Second);
  // A guard keeps a dividend that is rounded down from being negative.
  return A.Kind == Atom::Floor || A.Kind == Atom::Quotient
             ? B.CreateSDiv(First, Second)
             : B.CreateSRem(First, Second);
}

Value *Skeleton::emit(const Polynomial &P) {
  Value *Sum = B.getInt64(P.constant());
  for (const auto &[M, Scale] : P.terms()) {
    if (M.empty())
      continue;
    Value *Term = Values.isInvariant(M) ? emitParameter(M)
                                        : emitAtom(Values.atom(M.front()));
    Sum = B.CreateNSWAdd(Sum, B.CreateNSWMul(Term, B.getInt64(Scale)));
  }
  return Sum;
}

Value *Skeleton::emit(const Condition &C) {
  if (!C.isLeaf()) {
    Value *Left = emit(*C.Left);
    return B.CreateBinOp(C.Kind == Condition::And ? Instruction::And
                                                  : Instruction::Or,
                         Left, emit(*C.Right));
  }
  // With the invariants on one side, SCEV sees that the other cannot wrap.
  Polynomial Fixed;
  for (const auto &[M, Scale] : C.Tested.terms())
    if (Values.isInvariant(M))
      Fixed += Polynomial(M, Scale);
  Value *Varying = emit(C.Tested - Fixed);
  return B.CreateICmp(C.Kind == Condition::NonNegative ? CmpInst::ICMP_SGE
                      : C.Kind == Condition::Zero      ? CmpInst::ICMP_EQ
                                                       : CmpInst::ICMP_NE,
                      Varying, emit(-Fixed));
}

void Skeleton::emitLoop(const Loop &L) {
  BasicBlock *Header = Blocks[L.getHeader()];
  BasicBlock *Before = Blocks[L.getLoopPreheader()];
  B.SetInsertPoint(Before->getTerminator());
  Value *First = emit(Values.iteration(&L).Start);

  // Polly dismisses a SCoP that has fewer than two stores in loops.
  auto EmitStore = [&] {
    if (L.isOutermost())
      B.CreateStore(B.getInt64(0), F->getArg(0));
  };
  B.SetInsertPoint(Header);
  PHINode *Iterator = B.CreatePHI(B.getInt64Ty(), 2);
  Iterators[&L] = Iterator;
  EmitStore();
  BasicBlock *BackEdge = BackEdges[&L] = BasicBlock::Create(Context, "", F);
  B.SetInsertPoint(BackEdge);
  EmitStore();
  Iterator->addIncoming(First, Before);
  Iterator->addIncoming(B.CreateNSWAdd(Iterator, B.getInt64(1)), BackEdge);
  B.CreateBr(Header);
}

void Skeleton::emitBranch(BasicBlock &BB) {
  auto Target = [&](BasicBlock *Next) {
    const Loop *L = Nest.Loops.getLoopFor(Next);
    return L && L->getHeader() == Next && L->contains(&BB) ? BackEdges[L]
                                                           : Blocks[Next];
  };
  B.SetInsertPoint(Blocks[&BB]);
  auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
  if (!Branch)
    B.CreateBr(Start->getTerminator()->getSuccessor(1));
  else if (Branch->isUnconditional())
    B.CreateBr(Target(Branch->getSuccessor(0)));
  else
    B.CreateCondBr(emit(*Values.test(Branch->getCondition()).Holds),
                   Target(Branch->getSuccessor(0)),
                   Target(Branch->getSuccessor(1)));
}

Skeleton::Skeleton(Scratch &Nest, Evaluator &Values, Spaces &Isl)
    : Nest(Nest), Values(Values), Isl(Isl) {
  Container.setDataLayout(Nest.layout());
  F = Function::Create(FunctionType::get(B.getVoidTy(), B.getPtrTy(), false),
                       GlobalValue::ExternalLinkage, "nest", Container);
  auto NewBlock = [&] { return BasicBlock::Create(Context, "", F); };
  B.SetInsertPoint(NewBlock());
  B.CreateBr(Start = NewBlock());
  for (BasicBlock *BB : Nest.Order)
    Blocks[BB] = NewBlock();
  // A branch round everything makes a run of loops one region.
  BasicBlock *End = NewBlock();
  B.SetInsertPoint(Start);
  B.CreateCondBr(B.getTrue(), Blocks[Nest.Order.front()], End);
  B.SetInsertPoint(End);
  B.CreateRetVoid();
  for (BasicBlock *BB : Nest.Order) {
    if (Nest.Loops.isLoopHeader(BB))
      emitLoop(*Nest.Loops.getLoopFor(BB));
    emitBranch(*BB);
  }
}

namespace {

/// Runs Polly's detection and SCoP builder on a skeleton.
class PollyRun {
public:
  explicit PollyRun(Skeleton &Shape)
      : Shape(Shape), Functions(Library), Assumptions(*Shape.F),
        Dominators(*Shape.F), PostDominators(*Shape.F), Loops(Dominators),
        Evolution(*Shape.F, Functions, Assumptions, Dominators, Loops),
        Aliases(Functions), Remarks(Shape.F, nullptr),
        Detection(Dominators, Evolution, Loops, Regions, Aliases, Remarks) {}

  Error build();
  /// Brings \p Set, one of the SCoP's, into the context of \p Isl.
  isl::set import(isl::set Set, Spaces &Isl);

private:
  Skeleton &Shape;
  TargetLibraryInfoImpl Library{Triple()};
  TargetLibraryInfo Functions;
  AssumptionCache Assumptions;
  DominatorTree Dominators;
  PostDominatorTree PostDominators;
  DominanceFrontier Frontier;
  LoopInfo Loops;
  RegionInfo Regions;
  ScalarEvolution Evolution;
  AAResults Aliases;
  OptimizationRemarkEmitter Remarks;
  polly::ScopDetection Detection;

public:
  std::unique_ptr<polly::Scop> Scop;
};

} // namespace

Error PollyRun::build() {
  Frontier.analyze(Dominators);
  Regions.recalculate(*Shape.F, &Dominators, &PostDominators, &Frontier);
  Region *Whole = Regions.getRegionFor(Shape.Start);
  // Verifying a region is detecting it, less Polly's own idea of profit.
  Detection.ValidRegions.insert(Whole);
  if (!Detection.isMaxRegionInScop(*Whole, /*Verify=*/true))
    return refuse("a loop has several exits that lead to different places");
  Scop =
      polly::ScopBuilder(Whole, Assumptions, Aliases, Shape.F->getDataLayout(),
                         Dominators, Loops, Detection, Evolution, Remarks)
          .getScop();
  if (!Scop || any_of(Scop->parameters(), [](const SCEV *Parameter) {
        return !isa<SCEVUnknown>(Parameter);
      }))
    return refuse("its bounds and conditions are too intricate, or its loops "
                  "never repeat");
  return Error::success();
}

isl::set PollyRun::import(isl::set Set, Spaces &Isl) {
  Set = Set.coalesce();
  for (const auto &[Index, Stand] : Shape.Parameters) {
    isl::id Id = Scop->getIdForParam(Evolution.getSCEV(Stand));
    int Position = Id.is_null() ? -1 : Set.find_dim_by_id(isl::dim::param, Id);
    if (Position >= 0)
      Set = Set.set_dim_id(
          isl::dim::param, Position,
          isl::id::alloc(Set.ctx(), Isl.parameters()[Index].Name, nullptr));
  }
  std::unique_ptr<char, decltype(&free)> Text(isl_set_to_str(Set.get()), free);
  return isl::set(Isl.Ctx, Text.get());
}

/// Polly counts each loop from zero; the model uses the source's counters.
static isl::set toIterators(const isl::set &Counters, const Loop *Innermost,
                            Evaluator &Values, Spaces &Isl) {
  SmallVector<const Loop *> Around;
  for (const Loop *L = Innermost; L; L = L->getParentLoop())
    Around.push_back(L);
  if (all_of(Around,
             [&](const Loop *L) { return Values.iteration(L).Start.isZero(); }))
    return Counters;
  isl::pw_multi_aff Change;
  for (const Loop *L : reverse(Around)) {
    isl::pw_multi_aff Counter = Isl.function(Values.counter(L), Around.size());
    Change = L->isOutermost() ? Counter : Change.flat_range_product(Counter);
  }
  return Counters.preimage(Change).coalesce();
}

/// Polly drops the iterations of a loop that never ends. This finds the
/// parameters for which it has.
static void excludeEndlessLoop(const Loop &L, const isl::set &BackEdge,
                               Evaluator &Values, Spaces &Isl) {
  unsigned Depth = L.getLoopDepth();
  isl::multi_aff Previous =
      isl::multi_aff::identity_on_domain(isl::space(Isl.Ctx, 0, Depth));
  Previous =
      Previous.set_at(Depth - 1, Previous.at(Depth - 1).add_constant(-1));
  isl::set First =
      Isl.domain(L.getLoopPreheader())
          .add_dims(isl::dim::set, 1)
          .intersect(Isl.set({Condition::Zero, Values.counter(&L)}, Depth));
  Isl.exclude(First.unite(BackEdge.preimage(Previous))
                  .subtract(Isl.domain(L.getHeader())));
}

static Requirements findNeeds(const BranchInst &Branch, Evaluator &Values) {
  Test T = Values.test(Branch.getCondition());
  Values.anyAtom(*T.Holds, [&](const Atom &A) {
    if (A.roundsDown())
      T.Needs.insert({A.First, 63, /*IsSigned=*/false});
    return false;
  });
  return T.Needs;
}

Error Spaces::buildDomains() {
  SmallVector<BranchInst *> Branches;
  for (BasicBlock *BB : Nest.Order) {
    auto *Branch = dyn_cast<BranchInst>(BB->getTerminator());
    if (!Branch || Branch->isUnconditional())
      continue;
    if (!isStaticControl(Values.test(Branch->getCondition()), Values))
      return refuseAt(*Branch,
                      "a condition is not linear in the loop counters");
    Branches.push_back(Branch);
  }
  if (Branches.size() > MaxBranches)
    return refuse("it has more than " + Twine(MaxBranches) + " branches");

  Skeleton Shape(Nest, Values, *this);
  PollyRun Polly(Shape);
  if (Error E = Polly.build())
    return E;
  auto DomainOf = [&](BasicBlock *BB, const Loop *L) {
    if (!Polly.Scop->isDomainDefined(BB))
      return isl::set::empty(isl::space(Ctx, 0, L ? L->getLoopDepth() : 0));
    return toIterators(Polly.import(Polly.Scop->getDomainConditions(BB), *this),
                       L, Values, *this);
  };
  for (BasicBlock *BB : Nest.Order)
    Domains[BB] = DomainOf(Shape.Blocks[BB], Nest.Loops.getLoopFor(BB));
  exclude(Polly.import(Polly.Scop->getInvalidContext(), *this));
  for (const Loop *L : Nest.Loops.getLoopsInPreorder())
    excludeEndlessLoop(*L, DomainOf(Shape.BackEdges[L], L), Values, *this);
  for (BranchInst *Branch : Branches)
    require(findNeeds(*Branch, Values), Branch->getParent());
  return Error::success();
}
