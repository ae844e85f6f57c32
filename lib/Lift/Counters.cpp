/// \file
/// The part of the Evaluator that finds the counters of loops.
#include "Evaluator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace isochron;
using namespace isochron::lift;

std::optional<Evaluator::Step> Evaluator::findStep(PHINode &Phi) const {
  const Loop *L = Nest.loopOf(&Phi);
  if (!L || L->getHeader() != Phi.getParent())
    return std::nullopt;
  Step S;
  for (Value *V = Phi.getIncomingValueForBlock(L->getLoopLatch()); V != &Phi;) {
    Value *A = nullptr, *B = nullptr;
    if (auto *Index = dyn_cast<GetElementPtrInst>(V)) {
      SmallMapVector<Value *, APInt, 4> Scaled;
      APInt Constant(64, 0);
      if (!Index->collectOffset(Nest.layout(), 64, Scaled, Constant) ||
          AddOverflow(S.Constant, Constant.getSExtValue(), S.Constant))
        return std::nullopt;
      for (const auto &[Term, Scale] : Scaled)
        S.Terms.emplace_back(Term, Scale.getSExtValue());
      V = Index->getPointerOperand();
    } else if (match(V, m_AddLike(m_Value(A), m_Value(B))) ||
               match(V, m_Sub(m_Value(A), m_Value(B)))) {
      bool IsSum = cast<Instruction>(V)->isCommutative();
      if (IsSum && Nest.isInvariant(A))
        std::swap(A, B);
      S.Terms.emplace_back(B, IsSum ? 1 : -1);
      S.NeverWraps &= isa<PossiblyDisjointInst>(V) ||
                      cast<Instruction>(V)->hasNoSignedWrap();
      V = A;
    } else {
      return std::nullopt;
    }
  }
  bool IsFixed = all_of(make_first_range(S.Terms), [&](const Value *Term) {
    return Nest.isInvariant(Term) &&
           Term->getType()->getIntegerBitWidth() <= 64 &&
           (!Phi.getType()->isPointerTy() ||
            Term->getType()->getIntegerBitWidth() == 64);
  });
  return IsFixed ? std::optional(S) : std::nullopt;
}

/// How likely \p Phi is to be the source's counter. That one is tested, unless
/// the compiler has added another that only counts down the iterations.
static unsigned rankCounter(const PHINode &Phi, const Loop &L, bool CountsUp) {
  const Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  bool IsTested = false, IsUsed = false;
  for (const Value *V : {cast<Value>(&Phi), Next})
    for (const User *U : V->users()) {
      IsTested |= isa<ICmpInst>(U);
      IsUsed |= !isa<ICmpInst>(U) && U != Next && U != &Phi;
    }
  return IsTested && (IsUsed || CountsUp) ? 2 : IsUsed;
}

const Iteration &Evaluator::iteration(const Loop *L) {
  if (auto Known = Iterations.find(L); Known != Iterations.end())
    return Known->second;
  Iteration Result;
  Result.Atom = intern({Atom::Iterator, nullptr, L}).leader().front();
  unsigned BestRank = 0;
  for (PHINode &Phi : L->getHeader()->phis()) {
    std::optional<Step> S = Phi.getType()->isIntegerTy() &&
                                    Phi.getType()->getIntegerBitWidth() <= 64
                                ? findStep(Phi)
                                : std::nullopt;
    if (!S)
      continue;
    Polynomial Stride = stepForm(*S).Value;
    Polynomial Start =
        form(Phi.getIncomingValueForBlock(L->getLoopPreheader())).Value;
    if (!Stride.isConstant() || Stride.height() != 1 ||
        !isStaticControl({leaf(Condition::Zero, Start)}, *this) ||
        anyAtom(Start, [](const Atom &A) { return A.divides(); }))
      continue;
    unsigned Rank = rankCounter(Phi, *L, /*CountsUp=*/Stride == 1);
    if (Rank > BestRank) {
      BestRank = Rank;
      Result.Start = Start * Stride;
      Result.Variable = &Phi;
    }
  }
  return Iterations[L] = Result;
}

Polynomial Evaluator::counter(const Loop *L) {
  const Iteration &Of = iteration(L);
  return Polynomial::atom(Of.Atom) - Of.Start;
}
