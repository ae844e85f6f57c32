#include "isochron/Lift/EntryValues.h"
#include "isochron/Lift/Branches.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace isochron {

EntryValues::EntryValues(const Loop &L, FunctionAnalysisManager &FAM,
                         bool SuspectsStores)
    : L(L), FAM(FAM),
      Loops(FAM.getResult<LoopAnalysis>(*L.getHeader()->getParent())),
      SuspectsStores(SuspectsStores) {
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB) {
      AlwaysContinues &= isGuaranteedToTransferExecutionToSuccessor(&I);
      if (I.mayWriteToMemory())
        Writers.push_back(&I);
    }
}

/// Null unless \p V is a phi in the header of a loop.
Value *EntryValues::startOf(Value *V) const {
  auto *Phi = dyn_cast<PHINode>(V);
  if (!Phi || !Loops.isLoopHeader(Phi->getParent()))
    return nullptr;
  BasicBlock *Before = Loops.getLoopFor(Phi->getParent())->getLoopPredecessor();
  return Before ? Phi->getIncomingValueForBlock(Before) : nullptr;
}

/// If a store may, then what depends on the load could trap before the caller
/// has ruled the store out.
bool EntryValues::mayComeFirst(StoreInst &Store, LoadInst &Load) const {
  if (Store.getParent() == Load.getParent())
    return Store.comesBefore(&Load);
  SmallPtrSet<BasicBlock *, 1> Header{L.getHeader()};
  return Load.getParent() != L.getHeader() &&
         (Store.getParent() == L.getHeader() ||
          isPotentiallyReachable(Store.getParent(), Load.getParent(), &Header));
}

bool EntryValues::isUnchanged(LoadInst &Load) {
  // Scopes of restrict may hold for one iteration only.
  AAMDNodes Tags;
  Tags.TBAA = Load.getAAMetadata().TBAA;
  MemoryLocation Cell = MemoryLocation::get(&Load);
  Cell.AATags = Tags;
  AAResults &Aliases = FAM.getResult<AAManager>(*Load.getFunction());
  for (Instruction *Writer : Writers) {
    if (!isModSet(Aliases.getModRefInfo(Writer, Cell)))
      continue;
    auto *Store = dyn_cast<StoreInst>(Writer);
    if (!SuspectsStores || !Store || !Store->isSimple() ||
        mayComeFirst(*Store, Load))
      return false;
    Suspects.insert(Store);
    Threatened.insert(&Load);
  }
  return true;
}

/// Whether control goes on to \p To before any loop around that repeats.
bool EntryValues::isUnavoidable(BasicBlock *From, BasicBlock *To) const {
  SmallSetVector<BasicBlock *, 8> Between;
  Between.insert(From);
  for (unsigned I = 0; I < Between.size(); ++I)
    for (BasicBlock *Next : successors(Between[I])) {
      if (Next == To)
        continue;
      if (!L.contains(Next) ||
          (Loops.isLoopHeader(Next) && Loops.getLoopFor(Next)->contains(To)))
        return false;
      Between.insert(Next);
    }
  return true;
}

bool EntryValues::findPath(Instruction &I) {
  auto &Dominators = FAM.getResult<DominatorTreeAnalysis>(*I.getFunction());
  SmallVector<Turn, 2> Path;
  for (BasicBlock *To = I.getParent(); To != L.getHeader();) {
    BasicBlock *From = Dominators.getNode(To)->getIDom()->getBlock();
    if (!isUnavoidable(From, To)) {
      auto *Branch = dyn_cast<BranchInst>(From->getTerminator());
      if (!Branch || !Branch->isConditional() ||
          !is_contained(successors(From), To) ||
          classifyOperand(*Branch, Branch->getCondition()) == Never)
        return false;
      Path.emplace_back(Branch->getCondition(), Branch->getSuccessor(0) == To);
    }
    To = From;
  }
  Paths[&I] = Path;
  return AlwaysContinues;
}

/// After its loop, a value is that of the last iteration.
EntryValues::Knowledge EntryValues::classifyOperand(const Instruction &User,
                                                    Value *V) {
  Knowledge Result = classify(V);
  if (Result == First &&
      !Loops.getLoopFor(cast<Instruction>(V)->getParent())->contains(&User))
    return Never;
  return Result;
}

EntryValues::Knowledge EntryValues::classifyInstruction(Instruction &I) {
  if (isa<PHINode>(I))
    return startOf(&I) ? std::min(classifyOperand(I, startOf(&I)), First)
                       : Never;
  Knowledge Result = Always;
  for (Value *Operand : I.operands())
    Result = std::min(Result, classifyOperand(I, Operand));
  auto *Load = dyn_cast<LoadInst>(&I);
  if (Result == Never ||
      (Load ? Result != Always || !Load->isSimple() || !isUnchanged(*Load)
            : I.mayReadOrWriteMemory()))
    return Never;
  if (isSafeToSpeculativelyExecute(&I))
    return Result;
  return (Load || I.isIntDivRem()) && findPath(I) ? Result : Never;
}

EntryValues::Knowledge EntryValues::classify(Value *V) {
  if (L.isLoopInvariant(V))
    return Always;
  auto [Entry, IsNew] = Known.try_emplace(V, Never);
  if (!IsNew)
    return Entry->second;
  Knowledge Result = classifyInstruction(*cast<Instruction>(V));
  return Known[V] = Result;
}

Value *EntryValues::emit(IRBuilderBase &B, Value *V, BasicBlock *Bail) {
  if (L.isLoopInvariant(V))
    return V;
  if (Value *Copy = Copies.lookup(V))
    return Copy;
  if (Value *Start = startOf(V))
    return emit(B, Start, Bail);
  SmallVector<Turn, 2> Path = Paths.lookup(V);
  for (auto [Condition, LeadsOn] : reverse(Path)) {
    Value *Taken = B.CreateFreeze(emit(B, Condition, Bail));
    continueIf(B, LeadsOn ? Taken : B.CreateNot(Taken), Bail);
  }
  Instruction *Copy = cast<Instruction>(V)->clone();
  for (Use &U : Copy->operands())
    U = emit(B, U, Bail);
  Copy->dropUBImplyingAttrsAndUnknownMetadata({LLVMContext::MD_tbaa});
  Copy->dropPoisonGeneratingAnnotations();
  if (Threatened.contains(V))
    Exposed.push_back(cast<LoadInst>(Copy));
  return Copies[V] = B.Insert(Copy);
}

} // namespace isochron
