/// \file
/// The part of the Evaluator that reads truth values.
#include "Evaluator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace isochron;
using namespace isochron::lift;

constexpr unsigned MaxLeaves = 16;

static unsigned countLeaves(const Condition &C) {
  return C.isLeaf() ? 1 : countLeaves(*C.Left) + countLeaves(*C.Right);
}

const Condition *Evaluator::leaf(Condition::Shape Kind, Polynomial Tested) {
  return &Conditions.emplace_back(Condition{Kind, std::move(Tested)});
}

const Condition *Evaluator::join(Condition::Shape Kind, const Condition *Left,
                                 const Condition *Right) {
  return &Conditions.emplace_back(Condition{Kind, 0, Left, Right});
}

const Condition *Evaluator::negate(const Condition *C) {
  switch (C->Kind) {
  case Condition::NonNegative:
    return leaf(Condition::NonNegative, -C->Tested - 1);
  case Condition::Zero:
    return leaf(Condition::NonZero, C->Tested);
  case Condition::NonZero:
    return leaf(Condition::Zero, C->Tested);
  default:
    return join(C->Kind == Condition::And ? Condition::Or : Condition::And,
                negate(C->Left), negate(C->Right));
  }
}

bool Evaluator::isAffine(const Condition &C) const {
  return C.isLeaf() ? isAffine(C.Tested)
                    : isAffine(*C.Left) && isAffine(*C.Right);
}

bool Evaluator::anyAtom(const Condition &C,
                        function_ref<bool(const Atom &)> Holds) const {
  return C.isLeaf() ? anyAtom(C.Tested, Holds)
                    : anyAtom(*C.Left, Holds) || anyAtom(*C.Right, Holds);
}

bool lift::isStaticControl(const Test &T, const Evaluator &Values) {
  return T.Holds && Values.isAffine(*T.Holds) &&
         !Values.anyAtom(*T.Holds,
                         [](const Atom &A) { return A.Kind == Atom::Select; });
}

/// How fast \p P changes: 0 for a constant, 1 for an invariant, and so on.
unsigned Evaluator::depthOf(const Polynomial &P) const {
  unsigned Deepest = 0;
  anyAtom(P, [&](const Atom &A) {
    Deepest = std::max(Deepest, A.Owner ? A.Owner->getLoopDepth() + 1 : 1);
    return false;
  });
  return Deepest;
}

const Condition *Evaluator::compareSigned(CmpInst::Predicate Predicate,
                                          const Polynomial &Difference) {
  if (ICmpInst::isEquality(Predicate))
    return leaf(Predicate == CmpInst::ICMP_EQ ? Condition::Zero
                                              : Condition::NonZero,
                Difference);
  bool IsLess = ICmpInst::isLT(Predicate) || ICmpInst::isLE(Predicate);
  return leaf(Condition::NonNegative,
              (IsLess ? -Difference : Difference) -
                  int64_t(CmpInst::isStrictPredicate(Predicate)));
}

Test Evaluator::compareIntegers(ICmpInst &Compare) {
  Value *Tested = Compare.getOperand(0), *Bound = Compare.getOperand(1);
  CmpInst::Predicate Predicate = Compare.getPredicate();
  if (depthOf(form(Tested).Value) < depthOf(form(Bound).Value) ||
      (depthOf(form(Tested).Value) == depthOf(form(Bound).Value) &&
       ICmpInst::isGT(Predicate))) {
    std::swap(Tested, Bound);
    Predicate = CmpInst::getSwappedPredicate(Predicate);
  }
  bool IsUnsigned = CmpInst::isUnsigned(Predicate);
  bool IsNarrow = Tested->getType()->getIntegerBitWidth() < 32;
  MaybeForm A = exactly(Tested, !(IsUnsigned && IsNarrow));
  MaybeForm B = exactly(Bound, !IsUnsigned);
  if (!A || !B || hasData(A->Value) || hasData(B->Value))
    return {};
  Test Result{compareSigned(Predicate, A->Value - B->Value), A->Needs};
  Result.Needs.insert(B->Needs.begin(), B->Needs.end());
  if (!IsUnsigned || IsNarrow || isKnownNonNegative(Tested, Nest.layout()))
    return Result;

  // One unsigned comparison may be a test of both ends of a range. A negative
  // number reads as larger than a bound that has no sign bit.
  B = exactly(Bound, /*IsSigned=*/true);
  if (!B || (B->Value.isConstant() && B->Value.constant() < 0))
    return {};
  Result.Needs.insert(B->Needs.begin(), B->Needs.end());
  const Condition *HasNoSign = leaf(Condition::NonNegative, A->Value);
  Result.Holds = ICmpInst::isLT(Predicate) || ICmpInst::isLE(Predicate)
                     ? join(Condition::And, HasNoSign, Result.Holds)
                     : join(Condition::Or, negate(HasNoSign), Result.Holds);
  return Result;
}

Test Evaluator::comparePointers(ICmpInst &Compare) {
  Address A = address(Compare.getOperand(0));
  Address B = address(Compare.getOperand(1));
  Polynomial Difference = A.Offset.Value - B.Offset.Value;
  if (A.Roots.size() != 1 || B.Roots.size() != 1 || hasData(Difference))
    return {};
  Test Result{nullptr, A.Offset.Needs};
  Result.Needs.insert(B.Offset.Needs.begin(), B.Offset.Needs.end());
  if (A.Roots != B.Roots) {
    if (!Nest.isInvariant(A.Roots[0]) || !Nest.isInvariant(B.Roots[0]) ||
        isa<Constant>(A.Roots[0]) || isa<Constant>(B.Roots[0]))
      return {};
    Form Gap = distance(B.Roots[0], A.Roots[0], Difference.content());
    Difference -= Gap.Value;
    Result.Needs.insert(Gap.Needs.begin(), Gap.Needs.end());
  }
  Result.Needs.insert({Difference, 64, /*IsSigned=*/true});
  if (!Difference.isZero())
    Difference = Difference.shrink(Difference.content());
  Result.Holds = compareSigned(Compare.getPredicate(), Difference);
  return Result;
}

/// Reads n - s*t >= 0, the test of a loop with a run-time step s, as
/// floor(n / s) - t >= 0. That is right if s is positive.
const Condition *Evaluator::countSteps(const Condition *C,
                                       Requirements &Needs) {
  if (isAffine(*C))
    return C;
  if (!C->isLeaf()) {
    const Condition *Left = countSteps(C->Left, Needs);
    return join(C->Kind, Left, countSteps(C->Right, Needs));
  }
  std::map<unsigned, Polynomial> Steps = stepsOf(C->Tested);
  if (C->Kind != Condition::NonNegative || Steps.size() != 1 ||
      Atoms[Steps.begin()->first].Kind != Atom::Iterator ||
      Steps.begin()->second.isConstant())
    return C;
  Polynomial Count = Polynomial::atom(Steps.begin()->first);
  Polynomial Stride = Steps.begin()->second;
  Polynomial Room = C->Tested - Stride * Count;
  if (Stride.coefficient(Stride.leader()) < 0)
    std::tie(Count, Stride) = std::pair(-Count, -Stride);
  Needs.insert({Stride - 1, 32, /*IsSigned=*/false});
  if (Room.isZero())
    return leaf(Condition::NonNegative, Count);
  Needs.insert({Room, 64, /*IsSigned=*/true});
  Value *&Whole = StepCounts[{Room, Stride}];
  if (!Whole) {
    IRBuilder<> B(Nest.prologue().getTerminator());
    Value *Dividend = B.CreateFreeze(emitInvariant(Room));
    Value *Divisor = B.CreateBinaryIntrinsic(
        Intrinsic::smax, B.CreateFreeze(emitInvariant(Stride)), B.getInt64(1));
    // Flipping the bits of a negative dividend and of its quotient rounds down.
    Value *Sign = B.CreateAShr(Dividend, 63);
    Whole =
        B.CreateXor(B.CreateUDiv(B.CreateXor(Dividend, Sign), Divisor), Sign);
  }
  return leaf(Condition::NonNegative, opaque(Whole).Value + Count);
}

static bool endsALoop(const Value *Test, const Scratch &Nest) {
  return any_of(Test->users(), [&](const User *U) {
    const auto *Branch = dyn_cast<BranchInst>(U);
    const Loop *L = Branch ? Nest.loopOf(Branch) : nullptr;
    return L && L->isLoopExiting(Branch->getParent());
  });
}

Test Evaluator::evaluateTest(Instruction &I) {
  Value *A = nullptr, *B = nullptr;
  if (isa<FreezeInst>(I))
    return test(I.getOperand(0));
  if (match(&I, m_Not(m_Value(A)))) {
    Test T = test(A);
    return {T.Holds ? negate(T.Holds) : nullptr, T.Needs};
  }
  if (match(&I, m_LogicalOp(m_Value(A), m_Value(B)))) {
    Test Left = test(A), Right = test(B);
    if (!Left.Holds || !Right.Holds ||
        countLeaves(*Left.Holds) + countLeaves(*Right.Holds) > MaxLeaves)
      return {};
    Left.Needs.insert(Right.Needs.begin(), Right.Needs.end());
    return {join(match(&I, m_LogicalAnd()) ? Condition::And : Condition::Or,
                 Left.Holds, Right.Holds),
            Left.Needs};
  }
  if (!isa<ICmpInst, TruncInst>(I))
    return {};
  Type *Operand = I.getOperand(0)->getType();
  if (Operand->isPointerTy())
    return comparePointers(cast<ICmpInst>(I));
  if (Operand->getIntegerBitWidth() == 1 || Operand->getIntegerBitWidth() > 64)
    return {};
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return compareIntegers(*Compare);
  Form F = form(I.getOperand(0));
  if (isInvariant(F.Value) || !isAffine(F.Value))
    return {};
  return {leaf(Condition::NonZero, modulo(F.Value, 2)), F.Needs};
}

Test Evaluator::test(Value *V) {
  if (auto Known = Tests.find(V); Known != Tests.end())
    return Known->second;
  SaveAndRestore Deeper(Depth, Depth + 1);
  Test Result;
  if (auto *I = dyn_cast<Instruction>(V); I && Depth < MaxDepth)
    Result = evaluateTest(*I);
  if (Result.Holds && isa<Instruction>(V) && endsALoop(V, Nest))
    Result.Holds = countSteps(Result.Holds, Result.Needs);
  if (Nest.isInvariant(V) && !isStaticControl(Result, *this))
    Result = {leaf(Condition::NonNegative, form(V).Value - 1)};
  return Tests[V] = Result;
}
