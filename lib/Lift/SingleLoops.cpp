/// \file
/// Spots, without lifting it, a single loop that may fold into a nest.
#include "isochron/Lift/LiftedNest.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace isochron;

constexpr unsigned MaxDepth = 6, MaxAccesses = 32;

/// Each term of a sum, with the number of times that it is added.
using Terms = SmallMapVector<const Value *, int, 8>;

/// Adds the terms of \p V that are not constants. Scales are ignored.
static void addTerms(const Value *V, int Sign, Terms &Sum, unsigned Depth = 0) {
  const auto *I = dyn_cast<Instruction>(V);
  bool IsDifference = match(V, m_Sub(m_Value(), m_Value()));
  if (I && Depth < MaxDepth &&
      (isa<GetElementPtrInst, SExtInst, ZExtInst>(I) || IsDifference ||
       match(V, m_AddLike(m_Value(), m_Value())) ||
       match(V, m_Shl(m_Value(), m_Constant())))) {
    for (const Use &U : I->operands())
      addTerms(U, IsDifference && U.getOperandNo() == 1 ? -Sign : Sign, Sum,
               Depth + 1);
  } else if (!isa<ConstantData>(V)) {
    Sum[V] += Sign;
  }
}

static bool differByOneInvariant(const Value *Written, const Value *Read,
                                 const Loop &L) {
  Terms Gap;
  addTerms(Written, 1, Gap);
  addTerms(Read, -1, Gap);
  Gap.remove_if([](const auto &Term) { return Term.second == 0; });
  if (Gap.size() != 1 || Gap.front().second < 0)
    return false;
  // A field is loaded in the loop until later passes move it.
  const Value *Lag = Gap.front().first;
  const auto *Field = dyn_cast<LoadInst>(Lag);
  return L.isLoopInvariant(Lag) ||
         (Field &&
          L.isLoopInvariant(
              Field->getPointerOperand()->stripInBoundsConstantOffsets()));
}

static bool mayHaveLag(const Loop &L) {
  SmallVector<const Value *> Written, Read;
  for (const BasicBlock *BB : L.blocks())
    for (const Instruction &I : *BB)
      if (const Value *Pointer = getLoadStorePointerOperand(&I))
        (isa<StoreInst>(I) ? Written : Read).push_back(Pointer);
  return Written.size() + Read.size() <= MaxAccesses &&
         any_of(Written, [&](const Value *To) {
           return any_of(Read, [&](const Value *From) {
             return differByOneInvariant(To, From, L);
           });
         });
}

static bool dividesCounter(const Loop &L) {
  return any_of(L.getHeader()->phis(), [&](const PHINode &Phi) {
    return any_of(Phi.users(), [&](const User *U) {
      const Value *Divisor = nullptr;
      return match(U, m_IDiv(m_Specific(&Phi), m_Value(Divisor))) &&
             !isa<Constant>(Divisor) && L.isLoopInvariant(Divisor);
    });
  });
}

bool isochron::mayFold(const Loop &L) {
  return mayHaveLag(L) || dividesCounter(L);
}
