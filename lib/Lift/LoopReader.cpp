#include "isochron/Lift/LoopReader.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace isochron {

constexpr unsigned MaxDepth = 32, MaxTerms = 96, MaxTotalDegree = 12;

static bool isReadable(const Value *V) {
  unsigned Bits =
      V->getType()->isIntegerTy() ? V->getType()->getIntegerBitWidth() : 0;
  return Bits > 1 && Bits <= 64;
}

Value *Induction::emitAfter(IRBuilderBase &B, Value *From, Value *Count) const {
  Value *Distance = B.CreateMul(B.CreateTrunc(Count, Step->getType()), Step);
  return From->getType()->isPointerTy() ? B.CreatePtrAdd(From, Distance)
                                        : B.CreateAdd(From, Distance);
}

std::optional<Induction> findInduction(PHINode &Phi, const Loop &L) {
  BasicBlock *Before = L.getLoopPredecessor(), *Latch = L.getLoopLatch();
  if (!Before || !Latch || Phi.getParent() != L.getHeader())
    return std::nullopt;
  Induction Result{Phi.getIncomingValueForBlock(Before)};
  Value *Next = Phi.getIncomingValueForBlock(Latch);
  if (auto *Index = dyn_cast<GetElementPtrInst>(Next)) {
    const DataLayout &Layout = Phi.getDataLayout();
    APInt Bytes(Layout.getIndexTypeSizeInBits(Phi.getType()), 0);
    if (Index->getPointerOperand() != &Phi || !Phi.getType()->isPointerTy() ||
        !Index->accumulateConstantOffset(Layout, Bytes))
      return std::nullopt;
    Result.Step = ConstantInt::get(Phi.getContext(), Bytes);
    return Result;
  }
  if (!isReadable(&Phi) ||
      !match(Next, m_c_Add(m_Specific(&Phi), m_Value(Result.Step))) ||
      !L.isLoopInvariant(Result.Step))
    return std::nullopt;
  Result.NeverWraps = cast<Instruction>(Next)->hasNoSignedWrap();
  return Result;
}

ExactPolynomial LoopReader::intern(Symbol S) {
  auto [Place, IsNew] =
      Numbers.try_emplace({S.Owner, S.Source}, Symbols.size());
  if (IsNew)
    Symbols.push_back(S);
  return ExactPolynomial::atom(Place->second);
}

unsigned LoopReader::degreeOf(const ExactPolynomial &P) const {
  unsigned Degree = 0;
  for (const Monomial &M : make_first_range(P.terms()))
    Degree = std::max<unsigned>(
        Degree, count_if(M, [&](unsigned V) { return Symbols[V].Owner; }));
  return Degree;
}

std::optional<unsigned>
LoopReader::deepestCounter(const ExactPolynomial &P) const {
  std::optional<unsigned> Deepest;
  for (unsigned V : variablesOf(P))
    if (Symbols[V].Owner &&
        (!Deepest || Symbols[*Deepest].Owner->contains(Symbols[V].Owner)))
      Deepest = V;
  return Deepest;
}

bool LoopReader::isOpaque(Value *V) {
  return L.isLoopInvariant(V) || Depth >= MaxDepth ||
         (Entry && Entry->isInvariant(V));
}

static void addScaled(Reading &Sum, const Reading &Term, const BigInt &Scale) {
  Sum.Value += Term.Value * constantPolynomial(Scale);
  Sum.IsExact &= Term.IsExact;
  append_range(Sum.Given, Term.Given);
}

Value *LoopReader::advance(Value *V, Reading &Distance) {
  auto *Phi = dyn_cast<PHINode>(V);
  const Loop *Owner = Phi ? Loops.getLoopFor(Phi->getParent()) : nullptr;
  std::optional<Induction> Rule =
      Owner ? findInduction(*Phi, *Owner) : std::nullopt;
  if (!Rule)
    return nullptr;
  Reading Step = read(Rule->Step);
  Step.Value = Step.Value * intern({Owner});
  Step.IsExact &= Rule->NeverWraps;
  addScaled(Distance, Step, BigInt(1));
  return Rule->Start;
}

std::optional<Reading> LoopReader::readArithmetic(Instruction &I) {
  Value *A = nullptr, *B = nullptr;
  uint64_t Shift = 0;
  Reading Result;
  if (match(&I, m_Not(m_Value(A)))) {
    Result.Value = -1;
    addScaled(Result, read(A), BigInt(-1));
    return Result;
  }
  if (match(&I, m_AddLike(m_Value(A), m_Value(B))) ||
      match(&I, m_Sub(m_Value(A), m_Value(B)))) {
    Result = read(A);
    addScaled(Result, read(B), BigInt(I.isCommutative() ? 1 : -1));
  } else if (match(&I, m_Shl(m_Value(A), m_ConstantInt(Shift))) && Shift < 62) {
    addScaled(Result, read(A), BigInt(int64_t(1) << Shift));
  } else if (match(&I, m_Mul(m_Value(A), m_Value(B)))) {
    Reading Factor = read(B);
    Result = read(A);
    Result.Value = Result.Value * Factor.Value;
    addScaled(Result, Factor, BigInt(0));
  } else {
    return std::nullopt;
  }
  Result.IsExact &= isa<PossiblyDisjointInst>(I) || I.hasNoSignedWrap();
  return Result;
}

std::optional<Reading> LoopReader::readInstruction(Instruction &I) {
  Reading Result;
  if (Value *Start = advance(&I, Result)) {
    addScaled(Result, read(Start), BigInt(1));
    return Result;
  }
  if (!isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(I))
    return readArithmetic(I);
  Value *Operand = I.getOperand(0);
  if (!isReadable(Operand))
    return std::nullopt;
  if (isa<TruncInst, FreezeInst>(I)) {
    Result = read(Operand);
    Result.IsExact &= isa<TruncInst>(I) && I.hasNoSignedWrap();
    return Result;
  }
  return readConverted(cast<CastInst>(I));
}

std::optional<Reading> LoopReader::readConverted(CastInst &Conversion) {
  if (!isReadable(Conversion.getOperand(0)))
    return std::nullopt;
  Reading Result = readExactly(Conversion.getOperand(0));
  if (isa<PossiblyNonNegInst>(Conversion) && !Conversion.hasNonNeg())
    Result.Given.push_back({Result.Value, 64, /*IsNonNegative=*/true});
  return Result;
}

Reading LoopReader::read(Value *V) {
  if (auto *Constant = dyn_cast<ConstantInt>(V))
    return {Constant->getSExtValue()};
  if (auto Known = Readings.find(V); Known != Readings.end())
    return Known->second;
  SaveAndRestore Deeper(Depth, Depth + 1);
  std::optional<Reading> Result;
  if (!isOpaque(V))
    Result = readInstruction(*cast<Instruction>(V));
  if (!Result || Result->Value.terms().size() > MaxTerms ||
      Result->Given.size() > MaxTerms ||
      totalDegree(Result->Value) > MaxTotalDegree ||
      Result->Value.height() > INT64_MAX)
    Result = Reading{intern({nullptr, V})};
  return Readings[V] = *Result;
}

Reading LoopReader::readExactly(Value *V) {
  Reading Result = read(V);
  if (!std::exchange(Result.IsExact, true))
    Result.Given.push_back({Result.Value, V->getType()->getIntegerBitWidth()});
  return Result;
}

/// Where the sign bit of \p V is clear. That of an invariant is taken to be.
SignFormula LoopReader::hasNoSign(Value *V, Reading &R) {
  if (isKnownNonNegative(V, L.getHeader()->getDataLayout()))
    return {};
  if (R.Value.isConstant() || degreeOf(R.Value) != 0)
    return SignFormula::nonNegative(R.Value);
  R.Given.push_back({R.Value, 64, /*IsNonNegative=*/true});
  return {};
}

std::optional<Comparison> LoopReader::compare(ICmpInst &Compare) {
  Value *Left = Compare.getOperand(0), *Right = Compare.getOperand(1);
  if (!isReadable(Left))
    return std::nullopt;
  CmpInst::Predicate Predicate = Compare.getPredicate();
  if (ICmpInst::isGT(Predicate) || ICmpInst::isLE(Predicate))
    std::swap(Left, Right);
  Reading A = readExactly(Left), B = readExactly(Right);
  SignFormula Holds = SignFormula::nonNegative(B.Value - A.Value - 1);
  if (Compare.isEquality()) {
    Holds = SignFormula::zero(A.Value - B.Value).complement();
  } else if (Compare.isUnsigned() && !Compare.hasSameSign()) {
    SignFormula IsSmall = hasNoSign(Left, A);
    SignFormula IsHuge = hasNoSign(Right, B).complement();
    Holds = {
        SignFormula::Or,
        {{SignFormula::And, {IsSmall, IsHuge}},
         {SignFormula::And, {{SignFormula::Or, {IsSmall, IsHuge}}, Holds}}}};
  }
  append_range(A.Given, B.Given);
  return Comparison{Compare.isTrueWhenEqual() ? Holds.complement() : Holds,
                    A.Given};
}

Place LoopReader::locate(Value *Pointer) {
  Place Result{Pointer};
  while (!isOpaque(Result.Base)) {
    if (Value *Start = advance(Result.Base, Result.Offset)) {
      Result.Base = Start;
      continue;
    }
    auto *Index = dyn_cast<GetElementPtrInst>(Result.Base);
    SmallMapVector<Value *, APInt, 4> Scaled;
    APInt Constant(64, 0);
    if (!Index ||
        !Index->collectOffset(Index->getDataLayout(), 64, Scaled, Constant) ||
        !all_of(make_first_range(Scaled), isReadable))
      break;
    Result.Offset.Value += Constant.getSExtValue();
    for (const auto &[Term, Scale] : Scaled)
      addScaled(Result.Offset, readExactly(Term), BigInt(Scale.getSExtValue()));
    Result.Base = Index->getPointerOperand();
  }
  return Result;
}

} // namespace isochron
