#include "isochron/Lift/LoopVersion.h"
#include "isochron/Lift/LoopReader.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace isochron {

static bool hasEffect(const Instruction &I) {
  return I.mayHaveSideEffects() && !I.isLifetimeStartOrEnd() &&
         !isa<AssumeInst, NoAliasScopeDeclInst>(I);
}

/// Null unless \p I is a conditional branch.
static Value *conditionOf(const Instruction &I) {
  const auto *Branch = dyn_cast<BranchInst>(&I);
  return Branch && Branch->isConditional() ? Branch->getCondition() : nullptr;
}

LoopVersion::LoopVersion(const Loop &L, const LoopInfo &Loops,
                         ArrayRef<BasicBlock *> Order, Truths Comparisons)
    : L(&L), Loops(&Loops), Known(std::move(Comparisons)) {
  for (BasicBlock *BB : Order) {
    if (BB != L.getHeader() && none_of(predecessors(BB), [&](BasicBlock *From) {
          return isTaken(From, BB);
        }))
      continue;
    Live.insert(BB);
    for (Instruction &I : *BB)
      if (std::optional<bool> Truth = derive(I))
        Known[&I] = *Truth;
    std::optional<bool> Turn = truthOf(conditionOf(*BB->getTerminator()));
    for (auto [Position, Next] : enumerate(successors(BB)))
      if (!Turn || *Turn == (Position == 0)) {
        Edges.insert({BB, Next});
        MayLeave |= !L.contains(Next);
      }
  }
  MayLeave |= !isTaken(L.getLoopLatch(), L.getHeader());
  findSlice();
}

std::optional<bool> LoopVersion::truthOf(Value *V) const {
  if (auto *Constant = dyn_cast_or_null<ConstantInt>(V);
      Constant && Constant->getBitWidth() == 1)
    return Constant->isOne();
  auto Entry = Known.find(V);
  return Entry == Known.end() ? std::nullopt : std::optional(Entry->second);
}

std::optional<bool> LoopVersion::derive(Instruction &I) const {
  if (!I.getType()->isIntegerTy(1))
    return std::nullopt;
  Value *A = nullptr, *B = nullptr;
  if (match(&I, m_Xor(m_Value(A), m_Value(B))) && truthOf(A) && truthOf(B))
    return truthOf(A) != truthOf(B);
  if (match(&I, m_LogicalOp(m_Value(A), m_Value(B)))) {
    bool Decisive = match(&I, m_LogicalOr());
    if (truthOf(A) == Decisive || truthOf(B) == Decisive)
      return Decisive;
    return truthOf(A) ? truthOf(B) : std::nullopt;
  }
  if (!isa<PHINode, SelectInst, FreezeInst>(I) ||
      (isa<PHINode>(I) && Loops->isLoopHeader(I.getParent())))
    return std::nullopt;
  SmallVector<Value *, 4> Choices = inputsOf(I);
  auto Inputs = map_range(Choices, [&](Value *V) { return truthOf(V); });
  return all_equal(Inputs) ? *Inputs.begin() : std::nullopt;
}

SmallVector<Value *, 4> LoopVersion::inputsOf(Instruction &I) const {
  SmallVector<Value *, 4> Inputs;
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    for (Use &U : Phi->incoming_values())
      if (isTaken(Phi->getIncomingBlock(U), I.getParent()))
        Inputs.push_back(U);
  } else if (isa<SelectInst>(I) && truthOf(I.getOperand(0))) {
    Inputs.push_back(I.getOperand(truthOf(I.getOperand(0)) == true ? 1 : 2));
  } else {
    append_range(Inputs, I.operands());
  }
  return Inputs;
}

void LoopVersion::findSlice() {
  SmallSetVector<Instruction *, 32> Needed;
  // Once data has decided on a branch, the others say where that leads.
  bool FollowsData = false;
  for (BasicBlock *BB : Live)
    for (Instruction &I : *BB) {
      bool Forks = I.isTerminator() && I.getNumSuccessors() > 1;
      FollowsData |= Forks && !truthOf(conditionOf(I));
      if (I.mayHaveSideEffects() || (Forks && FollowsData) ||
          (isa<PHINode>(I) && BB == L->getHeader()))
        Needed.insert(&I);
    }
  for (unsigned Position = 0; Position < Needed.size(); ++Position) {
    Instruction *User = Needed[Position];
    Slice.push_back(User);
    for (Value *Input : inputsOf(*User)) {
      if (std::optional<bool> Truth = truthOf(Input))
        Input = ConstantInt::getBool(Input->getContext(), *Truth);
      Slice.push_back(Input);
      if (!L->isLoopInvariant(Input))
        Needed.insert(cast<Instruction>(Input));
    }
  }
}

bool LoopVersion::isZero(Value *V) const {
  if (auto *Select = dyn_cast<SelectInst>(V))
    return all_of(inputsOf(*Select),
                  [](Value *A) { return match(A, m_Zero()); });
  Value *Bit = nullptr;
  return match(V, m_ZExtOrSExt(m_Value(Bit))) && truthOf(Bit) == false;
}

/// Whether the next value of \p Phi can only be a copy of this one.
bool LoopVersion::staysPut(PHINode &Phi) const {
  SmallSetVector<Value *, 8> Sources;
  Sources.insert(&Phi);
  for (unsigned Position = 0; Position < Sources.size(); ++Position) {
    auto *I = dyn_cast<Instruction>(Sources[Position]);
    if (!I || !L->contains(I) ||
        (I != &Phi && isa<PHINode>(I) && I->getParent() == L->getHeader()))
      return false;
    SmallVector<Value *, 4> Inputs = inputsOf(*I);
    if (I->getOpcode() == Instruction::Add)
      erase_if(Inputs, [&](Value *V) { return isZero(V); });
    bool IsCopy = isa<PHINode>(I) ||
                  (Inputs.size() == 1 &&
                   (isa<SelectInst>(I) || I->getOpcode() == Instruction::Add));
    if (!IsCopy)
      return false;
    Sources.insert_range(Inputs);
  }
  return true;
}

bool LoopVersion::isIdle(ArrayRef<Instruction *> Harmless) const {
  auto Acts = [&](Instruction &I) {
    return hasEffect(I) && !is_contained(Harmless, &I);
  };
  for (BasicBlock *BB : drop_begin(Live))
    if (Loops->isLoopHeader(BB) && !isMustProgress(Loops->getLoopFor(BB)))
      return false;
  return !MayLeave &&
         none_of(Live, [&](BasicBlock *BB) { return any_of(*BB, Acts); }) &&
         all_of(L->getHeader()->phis(), [&](PHINode &Phi) {
           return findInduction(Phi, *L) || staysPut(Phi);
         });
}

} // namespace isochron
