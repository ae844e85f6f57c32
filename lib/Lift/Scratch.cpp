#include "Scratch.h"
#include "Calls.h"
#include "Names.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

constexpr unsigned MaxOpenedDepth = 6;

static bool isDropped(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && isIgnorable(*Call);
}

namespace {

/// Fills a Scratch from the host.
class Cloner {
public:
  Cloner(const NestRegion &Region, Module &Side, Scratch &Nest)
      : Region(Region), Side(Side), Nest(Nest) {}
  void run();

private:
  void noteInput(Value *V, unsigned Depth = 0);
  void noteInputsOf(Instruction &I);
  void findLiveValues();
  void createFunction();
  Value *map(Value *V);
  void cloneInstruction(Instruction &I, IRBuilderBase &B);
  void fillPhi(const PHINode &Original, PHINode &Copy);
  void cloneExit();
  void turnDeadEndsIntoChecks();

  const NestRegion &Region;
  Module &Side;
  Scratch &Nest;
  SetVector<Value *> Inputs;
  /// Values from before the region that the prologue computes again.
  SmallPtrSet<const Value *, 16> Opened;
  DenseMap<Value *, Value *> Copies;
  /// What enters each phi of the first header; the phi itself if that varies.
  DenseMap<const PHINode *, Value *> FirstValues;
  /// Stand-ins for the blocks before and after the region.
  BasicBlock *Entrance = nullptr, *Exit = nullptr, *DeadEnd = nullptr;
};

} // namespace

/// Whether \p V, from before the nest, is better seen as what it is made of, so
/// that n - 1 is related to n and a row to its matrix.
static bool isTransparent(const Value *V) {
  using namespace PatternMatch;
  if (const auto *Index = dyn_cast<GetElementPtrInst>(V))
    return !Index->hasAllConstantIndices() && V->getType()->isPointerTy() &&
           (Index->getSourceElementType()->isArrayTy() ||
            match(Index->getOperand(1),
                  m_ZExtOrSExtOrSelf(m_Mul(m_Value(), m_Value()))));
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !V->getType()->isIntegerTy())
    return false;
  return match(I, m_AddLike(m_Value(), m_Value())) ||
         match(I, m_Not(m_Value())) ||
         match(I, m_Shl(m_Value(), m_Constant())) ||
         I->getOpcode() == Instruction::Sub ||
         I->getOpcode() == Instruction::Mul ||
         isa<SExtInst, ZExtInst, FreezeInst>(I) ||
         (isa<ICmpInst>(I) && I->getOperand(0)->getType()->isIntegerTy());
}

void Cloner::noteInput(Value *V, unsigned Depth) {
  if (isa<ConstantData, BasicBlock>(V) || Region.contains(V) ||
      Inputs.contains(V) || Opened.contains(V))
    return;
  if (!isa<ConstantExpr>(V) && (Depth == MaxOpenedDepth || !isTransparent(V))) {
    Inputs.insert(V);
    return;
  }
  Opened.insert(V);
  for (Value *Operand : cast<User>(V)->operands())
    noteInput(Operand, std::min(Depth + 1, MaxOpenedDepth));
}

/// Notes what \p I uses from before the region.
void Cloner::noteInputsOf(Instruction &I) {
  auto *Phi = dyn_cast<PHINode>(&I);
  if (!Phi) {
    auto *Call = dyn_cast<CallBase>(&I);
    for (Value *Operand : Call ? Call->args() : I.operands())
      noteInput(Operand);
    return;
  }
  SmallSetVector<Value *, 2> Entering;
  for (const Use &U : Phi->incoming_values())
    if (Region.Blocks.contains(Phi->getIncomingBlock(U)))
      noteInput(U);
    else if (Phi->getParent() == Region.Start)
      Entering.insert(U);
  if (Entering.empty())
    return;
  FirstValues[Phi] = Entering.size() == 1 ? Entering.front() : Phi;
  if (Entering.size() == 1)
    noteInput(Entering.front());
  else
    Inputs.insert(Phi);
}

void Cloner::findLiveValues() {
  df_iterator_default_set<BasicBlock *> After;
  After.insert(Region.Start);
  for (BasicBlock *BB : depth_first_ext(Region.Exit, After))
    (void)BB;
  After.erase(Region.Start);
  auto IsAfter = [&](const Use &U) {
    auto *User = cast<Instruction>(U.getUser());
    auto *Phi = dyn_cast<PHINode>(User);
    return After.contains(Phi ? Phi->getIncomingBlock(U) : User->getParent());
  };
  for (BasicBlock *BB : Region.Blocks)
    for (Instruction &I : Region.instructions(BB)) {
      if (!isDropped(I))
        noteInputsOf(I);
      if (any_of(I.uses(), IsAfter))
        Nest.LiveOuts.push_back(&I);
    }
  for (PHINode &Phi : Region.Exit->phis()) {
    SmallSetVector<Value *, 2> Incoming;
    for (const Use &U : Phi.incoming_values())
      if (Region.Blocks.contains(Phi.getIncomingBlock(U)))
        Incoming.insert(U);
    if (Incoming.size() == 1 && !Region.contains(Incoming.front()))
      continue;
    Nest.LiveOuts.push_back(&Phi);
    for (Value *V : Incoming)
      noteInput(V);
  }
}

/// Whether \p Local is only accessed by the region, and starts afresh in it.
static bool isLocalArray(const AllocaInst &Local, const NestRegion &Region) {
  bool StartsInside = false, HasMarkers = false;
  SmallSetVector<const Value *, 8> Pointers;
  Pointers.insert(&Local);
  for (unsigned I = 0; I < Pointers.size(); ++I)
    for (const Use &U : Pointers[I]->uses()) {
      const auto *User = cast<Instruction>(U.getUser());
      if (User->isLifetimeStartOrEnd()) {
        StartsInside = (StartsInside || !HasMarkers) && Region.contains(User);
        HasMarkers = true;
      } else if (!Region.contains(User) || isa<PtrToIntInst>(User) ||
                 (isa<StoreInst>(User) && U.getOperandNo() == 0)) {
        return false;
      } else if (isa<GetElementPtrInst, PHINode, SelectInst>(User)) {
        Pointers.insert(User);
      }
    }
  return StartsInside;
}

void Cloner::createFunction() {
  LLVMContext &Context = Side.getContext();
  SmallVector<Type *> Types;
  for (Value *V : Inputs)
    Types.push_back(V->getType());
  Types.append(Nest.LiveOuts.size() + 1, PointerType::getUnqual(Context));
  Nest.F = Function::Create(
      FunctionType::get(Type::getVoidTy(Context), Types, false),
      GlobalValue::InternalLinkage, "nest", Side);
  Nest.HostValues.assign(Inputs.begin(), Inputs.end());
  for (auto [V, Argument] : zip_first(Inputs, Nest.F->args())) {
    Copies[V] = &Argument;
    Nest.Names[&Argument] = findSourceName(*V);
    auto *Local = dyn_cast<AllocaInst>(V);
    if (Local && isLocalArray(*Local, Region))
      Nest.LocalArrays.insert(&Argument);
  }
  Nest.Names[Nest.errnoToken()] = "errno";

  auto NewBlock = [&] { return BasicBlock::Create(Context, "", Nest.F); };
  BasicBlock *Prologue = NewBlock();
  Entrance = NewBlock();
  for (BasicBlock *BB : Region.Blocks)
    Copies[BB] = NewBlock();
  Copies[Region.Exit] = Exit = NewBlock();
  DeadEnd = NewBlock();
  BranchInst::Create(Entrance, Prologue);
  BranchInst::Create(cast<BasicBlock>(Copies[Region.Start]), Entrance);
}

Value *Cloner::map(Value *V) {
  if (Value *Copy = Copies.lookup(V))
    return Copy;
  if (isa<BasicBlock>(V))
    return DeadEnd;
  if (!Opened.contains(V))
    return isa<UndefValue>(V) ? Constant::getNullValue(V->getType()) : V;
  auto *Expression = dyn_cast<ConstantExpr>(V);
  Instruction *Copy = Expression ? Expression->getAsInstruction()
                                 : cast<Instruction>(V)->clone();
  for (Use &U : Copy->operands())
    U = map(U);
  Copy->insertBefore(Nest.prologue().getTerminator()->getIterator());
  return Copies[V] = Copy;
}

void Cloner::cloneInstruction(Instruction &I, IRBuilderBase &B) {
  if (isDropped(I))
    return;
  Instruction *Copy = nullptr;
  if (isa<PHINode>(I)) {
    Copy = B.CreatePHI(I.getType(), 2);
  } else {
    Copy = B.Insert(I.clone());
    auto *Call = dyn_cast<CallInst>(Copy);
    for (Use &U : Call ? Call->args() : Copy->operands())
      U = map(U);
    if (Call)
      Call->setCalledFunction(declareIn(Side, *Call->getCalledFunction()));
    Copy->dropUnknownNonDebugMetadata(
        {LLVMContext::MD_tbaa, LLVMContext::MD_fpmath});
    Copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  }
  Copy->setDebugLoc(I.getDebugLoc());
  Copies[&I] = Copy;
  if (isa<LoadInst>(I) || I.isIntDivRem())
    Nest.Sources[Copy] = &I;
  std::string Name = findSourceName(I);
  if (!Name.empty())
    Nest.Names[Copy] = Name;
}

void Cloner::fillPhi(const PHINode &Original, PHINode &Copy) {
  for (const Use &U : Original.incoming_values()) {
    BasicBlock *From = Original.getIncomingBlock(U);
    if (Region.Blocks.contains(From))
      Copy.addIncoming(map(U), cast<BasicBlock>(map(From)));
  }
  Value *First = FirstValues.lookup(&Original);
  if (First == &Original)
    Copy.addIncoming(Nest.F->getArg(find(Inputs, First) - Inputs.begin()),
                     Entrance);
  else if (First)
    Copy.addIncoming(map(First), Entrance);
}

void Cloner::cloneExit() {
  IRBuilder<> B(Exit);
  SmallVector<Value *> Results;
  for (Instruction *I : Nest.LiveOuts) {
    if (Region.contains(I)) {
      Results.push_back(map(I));
      continue;
    }
    PHINode *Copy = B.CreatePHI(I->getType(), 2);
    fillPhi(*cast<PHINode>(I), *Copy);
    Results.push_back(Copy);
  }
  for (auto [Index, Result] : enumerate(Results)) {
    Argument *Cell = Nest.F->getArg(Inputs.size() + Index);
    std::string Name = findSourceName(*Nest.LiveOuts[Index]);
    Nest.Names[Cell] = Name.empty() ? "result" : Name;
    Value *Stored = Result;
    if (Stored->getType()->isIntegerTy(1))
      Stored = B.CreateZExt(Stored, B.getInt8Ty());
    B.CreateStore(Stored, Cell);
  }
  B.CreateRetVoid();
}

/// Replaces \p Switch by a chain of branches.
static void lowerSwitch(SwitchInst &Switch) {
  BasicBlock *Origin = Switch.getParent();
  IRBuilder<> B(&Switch);
  BasicBlock *Test = Origin;
  auto MoveEdgeTo = [&](BasicBlock *Target) {
    for (PHINode &Phi : Target->phis())
      Phi.setIncomingBlock(Phi.getBasicBlockIndex(Origin), Test);
  };
  auto NewBlock = [&] {
    return BasicBlock::Create(B.getContext(), "", Origin->getParent());
  };
  Test = NewBlock();
  B.CreateBr(Test);
  for (const auto &Case : Switch.cases()) {
    B.SetInsertPoint(Test);
    BasicBlock *Next = NewBlock();
    B.CreateCondBr(B.CreateICmpEQ(Switch.getCondition(), Case.getCaseValue()),
                   Case.getCaseSuccessor(), Next);
    MoveEdgeTo(Case.getCaseSuccessor());
    Test = Next;
  }
  B.SetInsertPoint(Test);
  B.CreateBr(Switch.getDefaultDest());
  MoveEdgeTo(Switch.getDefaultDest());
  Switch.eraseFromParent();
}

void Cloner::turnDeadEndsIntoChecks() {
  while (!pred_empty(DeadEnd)) {
    BasicBlock *From = *pred_begin(DeadEnd);
    auto *Branch = cast<BranchInst>(From->getTerminator());
    if (From->getUniqueSuccessor()) {
      // Only the end of a lowered switch, which has no phis, is like this.
      From->replaceAllUsesWith(DeadEnd);
      From->eraseFromParent();
      continue;
    }
    IRBuilder<> B(Branch);
    bool StaysIfFalse = Branch->getSuccessor(0) == DeadEnd;
    Value *Condition = Branch->getCondition();
    B.CreateAssumption(StaysIfFalse ? B.CreateNot(Condition) : Condition);
    B.CreateBr(Branch->getSuccessor(StaysIfFalse));
    Branch->eraseFromParent();
  }
  DeadEnd->eraseFromParent();
}

void Cloner::run() {
  findLiveValues();
  createFunction();
  for (BasicBlock *BB : Region.Blocks) {
    IRBuilder<> B(cast<BasicBlock>(Copies[BB]));
    for (Instruction &I : Region.instructions(BB))
      cloneInstruction(I, B);
  }
  for (BasicBlock *BB : Region.Blocks)
    for (PHINode &Phi : BB->phis())
      if (Region.contains(&Phi))
        fillPhi(Phi, *cast<PHINode>(Copies[&Phi]));
  cloneExit();
  for (BasicBlock *BB : Region.Blocks)
    if (auto *Switch =
            dyn_cast<SwitchInst>(cast<BasicBlock>(Copies[BB])->getTerminator()))
      lowerSwitch(*Switch);
  turnDeadEndsIntoChecks();
}

Scratch::Scratch(const NestRegion &Region, Module &Side) {
  Cloner(Region, Side, *this).run();
  updateAnalyses();
}

Scratch::~Scratch() { F->eraseFromParent(); }

static void appendBlocks(const Loop *L, ArrayRef<BasicBlock *> Topological,
                         const LoopInfo &Loops,
                         std::vector<BasicBlock *> &Order) {
  for (BasicBlock *BB : Topological) {
    const Loop *Owner = Loops.getLoopFor(BB);
    if (Owner == L)
      Order.push_back(BB);
    else if (Loops.isLoopHeader(BB) && Owner->getParentLoop() == L)
      appendBlocks(Owner, Topological, Loops, Order);
  }
}

void Scratch::updateAnalyses() {
  Dominators.recalculate(*F);
  Loops.releaseMemory();
  Loops.analyze(Dominators);
  auto Topological = to_vector(ReversePostOrderTraversal<Function *>(F));
  Order.clear();
  appendBlocks(nullptr, ArrayRef(Topological).drop_front(), Loops, Order);
}

void Scratch::removeUnreachableBlocks() {
  Dominators.recalculate(*F);
  auto IsDead = [&](const Instruction *I) {
    return !Dominators.isReachableFromEntry(I->getParent());
  };
  for (auto &Originals : make_second_range(Origins))
    erase_if(Originals, IsDead);
  for (Instruction &I : instructions(F))
    if (IsDead(&I))
      Sources.erase(&I);
  EliminateUnreachableBlocks(*F);
  updateAnalyses();
}

bool Scratch::isInvariant(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  return !I || I->getParent() == &prologue();
}

Value *Scratch::hostValueOf(const Value *V) const {
  const auto *A = dyn_cast<Argument>(V);
  return A && A->getArgNo() < HostValues.size() ? HostValues[A->getArgNo()]
                                                : nullptr;
}

std::string Scratch::nameOf(const Value *V) const {
  std::string Name = Names.lookup(V);
  if (!Name.empty())
    return Name;
  if (isa<CastInst, FreezeInst, GetElementPtrInst>(V))
    return nameOf(cast<Instruction>(V)->getOperand(0));
  if (const auto *Load = dyn_cast<LoadInst>(V))
    return nameOf(Load->getPointerOperand());
  using namespace PatternMatch;
  const Value *End = nullptr;
  if (match(V, m_Sub(m_PtrToInt(m_Value(End)), m_Value())) &&
      !nameOf(End).empty())
    return nameOf(End) + ".size";
  if (isa<PossiblyExactOperator>(V) &&
      StringRef(nameOf(cast<User>(V)->getOperand(0))).ends_with(".size"))
    return nameOf(cast<User>(V)->getOperand(0));
  return "";
}
