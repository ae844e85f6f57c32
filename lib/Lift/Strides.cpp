#include "Evaluator.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace isochron;
using namespace isochron::lift;

/// Makes the nest use \p Guess for \p Stride, under a check that they are
/// equal.
/// \p Derive makes the guess, from the stride if it needs to.
static void guess(Scratch &Nest, Value *Stride,
                  function_ref<Value *(IRBuilderBase &)> Derive) {
  SmallVector<Use *> Uses(make_pointer_range(Stride->uses()));
  auto *Definition = dyn_cast<Instruction>(Stride);
  IRBuilder<> B(Definition ? Definition->getNextNode()
                           : &Nest.prologue().front());
  Value *Guess = Derive(B);
  Value *IsRight = B.CreateICmpEQ(Stride, Guess);
  for (Use *U : Uses)
    U->set(Guess);
  IRBuilder<>(&Nest.Order.front()->front()).CreateAssumption(IsRight);
}

static bool isFactor(const Value *V) {
  return any_of(V->users(), [](const User *U) {
    return match(U, m_Mul(m_Value(), m_Value())) ||
           (isa<SExtInst, ZExtInst>(U) && isFactor(U));
  });
}

/// Reads "\p Condition is \p Wanted" as strides that equal constants.
static bool findUnitStrides(Value *Condition, bool Wanted,
                            SmallMapVector<Value *, ConstantInt *, 4> &Found) {
  Value *A = nullptr, *B = nullptr;
  if (Wanted ? match(Condition, m_LogicalAnd(m_Value(A), m_Value(B)))
             : match(Condition, m_LogicalOr(m_Value(A), m_Value(B))))
    return findUnitStrides(A, Wanted, Found) &&
           findUnitStrides(B, Wanted, Found);
  ConstantInt *Size = nullptr;
  return match(Condition,
               m_SpecificICmp(Wanted ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE,
                              m_Value(A), m_ConstantInt(Size))) &&
         Size->getValue().isStrictlyPositive() && isFactor(A) &&
         Found.try_emplace(A, Size).first->second == Size;
}

/// Whether a loop lies between \p Arm and \p Join.
static bool leadsToLoop(const Scratch &Nest, BasicBlock *Arm,
                        const BasicBlock *Join) {
  return Arm != Join && any_of(Nest.Order, [&](BasicBlock *BB) {
           return Nest.Loops.isLoopHeader(BB) &&
                  Nest.Dominators.dominates(Arm, BB);
         });
}

/// A size of -1 stands for "all the rest", as in subspan(). It is taken to be
/// an ordinary size.
static void assumeNoSentinels(Scratch &Nest) {
  auto ChoosesVarying = [&](const User *U) {
    return isa<SelectInst>(U) && !Nest.isInvariant(U);
  };
  SmallVector<ICmpInst *> Tests;
  for (Instruction &I : Nest.prologue()) {
    auto *Test = dyn_cast<ICmpInst>(&I);
    if (Test && Test->isEquality() && match(I.getOperand(1), m_AllOnes()) &&
        I.getOperand(0)->getType()->isIntegerTy(64) &&
        any_of(I.users(), ChoosesVarying))
      Tests.push_back(Test);
  }
  if (Tests.empty())
    return;
  for (ICmpInst *Test : Tests)
    guess(Nest, Test, [&](IRBuilderBase &B) {
      return B.getInt1(Test->getPredicate() == CmpInst::ICMP_NE);
    });
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB)
      if (isa<SelectInst, BinaryOperator>(I))
        if (Value *Simpler = simplifyInstruction(&I, Nest.layout()))
          I.replaceAllUsesWith(Simpler);
  hoistInvariants(Nest);
}

void lift::keepUnitStrideVersions(Scratch &Nest) {
  assumeNoSentinels(Nest);
  SmallMapVector<Value *, ConstantInt *, 4> Strides;
  SmallVector<std::pair<BranchInst *, bool>> Choices;
  PostDominatorTree PostDominators(*Nest.F);
  for (BasicBlock *BB : Nest.Order) {
    auto *Branch = dyn_cast<BranchInst>(BB->getTerminator());
    if (!Branch || Branch->isUnconditional() ||
        !Nest.isInvariant(Branch->getCondition()))
      continue;
    const BasicBlock *Join = PostDominators.findNearestCommonDominator(
        Branch->getSuccessor(0), Branch->getSuccessor(1));
    if (!all_of(successors(BB),
                [&](BasicBlock *Arm) { return leadsToLoop(Nest, Arm, Join); }))
      continue;
    for (bool Wanted : {true, false}) {
      auto Trial = Strides;
      if (findUnitStrides(Branch->getCondition(), Wanted, Trial)) {
        Strides = std::move(Trial);
        Choices.emplace_back(Branch, Wanted);
      }
    }
  }
  for (const auto &Entry : Strides)
    guess(Nest, Entry.first, [&](IRBuilderBase &) { return Entry.second; });
  for (auto [Branch, Wanted] : Choices) {
    Branch->setCondition(ConstantInt::getBool(Branch->getContext(), Wanted));
    ConstantFoldTerminator(Branch->getParent());
  }
  Nest.removeUnreachableBlocks();
}

/// The place in its record from which \p V is loaded, in the nest or before it.
static std::optional<int64_t> findFieldOffset(const Scratch &Nest,
                                              const Value *V) {
  const Value *Outside = Nest.hostValueOf(V);
  const auto *Field = dyn_cast<LoadInst>(Outside ? Outside : V);
  if (!Field)
    return std::nullopt;
  int64_t Inner = 0, Outer = 0;
  if (const Value *Base = Nest.hostValueOf(GetPointerBaseWithConstantOffset(
          Field->getPointerOperand(), Inner, Nest.layout()));
      Base && !Outside)
    GetPointerBaseWithConstantOffset(Base, Outer, Nest.layout());
  return Inner + Outer;
}

/// An array descriptor gives every stride in bytes. If all the innermost loops
/// step by the same field of their descriptors, it is taken to be one element.
static void assumeContiguous(Scratch &Nest) {
  SmallMapVector<Value *, uint64_t, 4> Strides;
  SmallSet<int64_t, 2> Fields;
  Evaluator Values(Nest);
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB) {
      const Loop *L = Nest.loopOf(&I);
      if (!isa<LoadInst, StoreInst>(I) || !L || !L->isInnermost())
        continue;
      uint64_t Bytes = Nest.layout().getTypeStoreSize(getLoadStoreType(&I));
      std::map<unsigned, Polynomial> Steps = Values.stepsOf(
          Values.address(getLoadStorePointerOperand(&I)).Offset.Value);
      auto IsInBytes = [](const Polynomial &P) {
        return !P.isConstant() && P.content() == 1;
      };
      if (Bytes == 1 || Steps.size() < 2 ||
          !all_of(make_second_range(Steps), IsInBytes))
        continue;
      Polynomial Step = Steps[Values.iteration(L).Atom];
      if (Step.isZero())
        continue;
      Value *Field = Values.atom(Step.leader().front()).Source;
      std::optional<int64_t> Offset = findFieldOffset(Nest, Field);
      if (!Offset || Step.terms().size() != 1 || Step.leader().size() != 1)
        return;
      Fields.insert(*Offset);
      Strides[Field] = Bytes;
    }
  if (Fields.size() == 1)
    for (const auto &Entry : Strides)
      guess(Nest, Entry.first, [&](IRBuilderBase &) {
        return ConstantInt::get(Entry.first->getType(), Entry.second);
      });
}

void lift::assumeWholeElements(Scratch &Nest) {
  assumeContiguous(Nest);
  SmallMapVector<Value *, int64_t, 4> Units;
  Evaluator Values(Nest);
  for (BasicBlock *BB : Nest.Order)
    for (Instruction &I : *BB) {
      uint64_t Shift = 0;
      if (!I.getType()->isIntegerTy(64) ||
          !match(&I, m_Shr(m_Value(), m_ConstantInt(Shift))) || Shift > 4)
        continue;
      Polynomial Bytes = Values.form(I.getOperand(0)).Value;
      if (Values.hasData(Bytes) || Values.isAffine(Bytes))
        continue;
      for (const auto &[Fixed, Factor] : Values.factorise(Bytes))
        if (Fixed.size() == 1 && !Factor.isConstant() &&
            Factor.content() % (1 << Shift) != 0)
          Units.try_emplace(Values.atom(Fixed.front()).Source, 1 << Shift);
    }
  for (const auto &Entry : Units)
    if (Entry.first->getType()->isIntegerTy(64))
      guess(Nest, Entry.first, [&](IRBuilderBase &B) {
        Value *Unit = B.getInt64(Entry.second);
        return B.CreateNSWMul(B.CreateSDiv(Entry.first, Unit), Unit);
      });
}
