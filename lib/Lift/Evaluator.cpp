#include "Evaluator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace isochron;
using namespace isochron::lift;

constexpr unsigned MaxTerms = 32;
constexpr unsigned MaxDegree = 6;
/// Narrower integers wrap on purpose; wider ones by accident.
constexpr unsigned WideBits = 31;
/// A larger coefficient marks a hash, not a subscript.
constexpr int64_t MaxAffineCoefficient = int64_t(1) << 28;
constexpr int64_t MaxAffineConstant = int64_t(1) << 33;

static unsigned widthOf(const Value *V) {
  return V->getType()->getIntegerBitWidth();
}

bool Evaluator::isInvariant(const Monomial &M) const {
  return all_of(M,
                [&](unsigned A) { return Atoms[A].Kind == Atom::Invariant; });
}

bool Evaluator::isInvariant(const Polynomial &P) const {
  return all_of(make_first_range(P.terms()),
                [&](const Monomial &M) { return isInvariant(M); });
}

bool Evaluator::anyAtom(const Polynomial &P,
                        function_ref<bool(const Atom &)> Holds) const {
  SmallSetVector<unsigned, 8> Seen;
  auto Visit = [&](const Polynomial &Part) {
    for (const Monomial &M : make_first_range(Part.terms()))
      Seen.insert_range(M);
  };
  Visit(P);
  for (unsigned I = 0; I < Seen.size(); ++I) {
    const Atom &A = Atoms[Seen[I]];
    if (Holds(A) || (A.Choice && anyAtom(*A.Choice, Holds)))
      return true;
    Visit(A.First);
    Visit(A.Second);
  }
  return false;
}

bool Evaluator::hasData(const Polynomial &P) const {
  return any_of(make_first_range(P.terms()), [&](const Monomial &M) {
    return any_of(M, [&](unsigned A) { return Atoms[A].Kind == Atom::Data; });
  });
}

bool Evaluator::isAffine(const Polynomial &P) const {
  return !hasData(P) && !isQuadratic(P) && P.height() < MaxAffineConstant &&
         all_of(
             P.terms(),
             [&](const auto &Term) {
               const auto &[M, Scale] = Term;
               return M.empty() || ((M.size() == 1 || isInvariant(M)) &&
                                    std::abs(Scale) < MaxAffineCoefficient);
             });
}

std::map<Monomial, Polynomial> Evaluator::factorise(const Polynomial &P) const {
  std::map<Monomial, Polynomial> Factors;
  for (const auto &[M, Scale] : P.terms()) {
    Monomial Fixed, Varying;
    for (unsigned A : M)
      (Atoms[A].Kind == Atom::Invariant ? Fixed : Varying).push_back(A);
    Factors[Fixed] += Polynomial(Varying, Scale);
  }
  return Factors;
}

std::map<unsigned, Polynomial> Evaluator::stepsOf(const Polynomial &P) const {
  std::map<unsigned, Polynomial> Steps;
  for (const auto &[Fixed, Factor] : factorise(P))
    for (const auto &[Varying, Scale] : Factor.terms())
      if (!Varying.empty())
        Steps[Varying.front()] += Polynomial(Fixed, Scale);
  return Steps;
}

Value *Evaluator::emitTerm(IRBuilderBase &B, const Monomial &M,
                           int64_t Scale) const {
  Value *Term = B.getInt64(Scale);
  for (unsigned A : M) {
    Value *Factor = Atoms[A].Source;
    Term = B.CreateMul(
        B.CreateIntCast(Factor, B.getInt64Ty(), widthOf(Factor) > 1), Term);
  }
  return Term;
}

Value *Evaluator::emitInvariant(const Polynomial &P) const {
  IRBuilder<> B(Nest.prologue().getTerminator());
  Value *Sum = B.getInt64(0);
  for (const auto &[M, Scale] : P.terms())
    Sum = B.CreateAdd(Sum, emitTerm(B, M, Scale));
  return Sum;
}

Polynomial Evaluator::intern(const Atom &A) {
  auto Key = [](const Atom &X) {
    return std::tie(X.Kind, X.Source, X.Owner, X.Choice, X.First, X.Second);
  };
  auto Twin = find_if(Atoms, [&](const Atom &X) { return Key(X) == Key(A); });
  unsigned Index = Twin - Atoms.begin();
  if (Twin == Atoms.end())
    Atoms.push_back(A);
  return Polynomial::atom(Index);
}

Form Evaluator::opaque(Value *V) {
  return {intern({Nest.isInvariant(V) ? Atom::Invariant : Atom::Data, V}),
          /*IsExact=*/true};
}

Polynomial Evaluator::floor(const Polynomial &P, int64_t Divisor) {
  if (P.content() % Divisor == 0)
    return P.shrink(Divisor);
  return intern({Atom::Floor, nullptr, nullptr, P, Divisor});
}

Polynomial Evaluator::modulo(const Polynomial &P, int64_t Divisor) {
  if (P.content() % Divisor == 0)
    return 0;
  return intern({Atom::Modulo, nullptr, nullptr, P, Divisor});
}

/// The result's polynomial is the integer itself, read as asked.
Evaluator::MaybeForm Evaluator::inRange(Form F, unsigned Bits, bool IsSigned) {
  if (F.IsExact && IsSigned)
    return F;
  if (F.Value.isConstant()) {
    APInt Number = APInt(64, F.Value.constant(), true).trunc(Bits);
    if (!IsSigned && Number.getActiveBits() > 62)
      return std::nullopt;
    F.Value = IsSigned ? Number.getSExtValue() : Number.getZExtValue();
    return F;
  }
  // A guard cannot look at data, and would only fail on a hash.
  Polynomial Varying = F.Value - F.Value.constant();
  if (hasData(F.Value) || Varying.height() >= MaxAffineCoefficient ||
      !isIntN(Bits + 1, F.Value.height()))
    return std::nullopt;
  F.Needs.insert({F.Value, Bits, IsSigned});
  return F;
}

Evaluator::MaybeForm Evaluator::exactly(Value *V, bool IsSigned) {
  Form F = form(V);
  unsigned Bits = widthOf(V);
  if (!IsSigned && F.IsExact && isKnownNonNegative(V, Nest.layout()))
    return F;
  bool IsCounter = isa<PHINode>(V) || match(V, m_Add(m_Value(), m_Constant()));
  if (Bits >= WideBits || (F.IsExact && IsSigned) || F.Value.isConstant() ||
      (IsCounter && !Nest.isInvariant(V)))
    return inRange(F, Bits, IsSigned);
  if (Nest.isInvariant(V)) {
    Value *&Wide = Extensions[{V, IsSigned}];
    IRBuilder<> B(Nest.prologue().getTerminator());
    if (!Wide)
      Wide = B.CreateIntCast(V, B.getInt32Ty(), IsSigned);
    return opaque(Wide);
  }
  if (!isAffine(F.Value))
    return std::nullopt;
  int64_t Bias = IsSigned ? int64_t(1) << (Bits - 1) : 0;
  F.Value = modulo(F.Value + Bias, int64_t(1) << Bits) - Bias;
  return F;
}

static Form combine(const Form &A, const Form &B, Polynomial Value,
                    bool NeverWraps) {
  Form Result{std::move(Value), A.IsExact && B.IsExact && NeverWraps, A.Needs};
  Result.Needs.insert(B.Needs.begin(), B.Needs.end());
  return Result;
}

Evaluator::MaybeForm Evaluator::arithmetic(Instruction &I) {
  Form A = form(I.getOperand(0)), B = form(I.getOperand(1));
  bool NeverWraps = isa<PossiblyDisjointInst>(I) || I.hasNoSignedWrap();
  switch (I.getOpcode()) {
  case Instruction::Sub:
    return combine(A, B, A.Value - B.Value, NeverWraps);
  case Instruction::Mul:
    if (ReadsQuadratics) {
      std::optional<Polynomial> Product = multiply(A.Value, B.Value, A.Needs);
      return Product ? MaybeForm(combine(A, B, *Product, NeverWraps))
                     : std::nullopt;
    }
    if (!isInvariant(A.Value) && !isInvariant(B.Value))
      return std::nullopt;
    return combine(A, B, A.Value * B.Value, NeverWraps);
  case Instruction::Shl:
    if (!B.Value.isConstant() || uint64_t(B.Value.constant()) > 61)
      return std::nullopt;
    return combine(A, B, A.Value * (int64_t(1) << B.Value.constant()),
                   NeverWraps);
  default:
    return combine(A, B, A.Value + B.Value, NeverWraps);
  }
}

Evaluator::MaybeForm Evaluator::bitwise(Instruction &I) {
  const APInt *Mask = nullptr;
  if (!match(I.getOperand(1), m_APInt(Mask)))
    return std::nullopt;
  Form F = form(I.getOperand(0));
  if (I.getOpcode() == Instruction::Xor) {
    KnownBits Known = computeKnownBits(I.getOperand(0), Nest.layout());
    if (!Known.getMaxValue().isSubsetOf(*Mask))
      return std::nullopt;
    F.Value = Mask->getSExtValue() - F.Value;
    return F;
  }
  unsigned Low = 0, Length = 0;
  if (!Mask->isShiftedMask(Low, Length) || Low >= WideBits)
    return std::nullopt;
  unsigned High = Low + Length;
  bool DropsLow = F.Value.content() % (int64_t(1) << Low) != 0;
  if ((DropsLow || High < WideBits) &&
      (isInvariant(F.Value) || !isAffine(F.Value)))
    return std::nullopt;
  F.IsExact = High < widthOf(&I) || F.IsExact;
  if (High < widthOf(&I) && High < WideBits) {
    F.Value = modulo(F.Value, int64_t(1) << High);
  } else if (High < widthOf(&I)) {
    MaybeForm Fitted = inRange(F, High, /*IsSigned=*/false);
    if (!Fitted)
      return std::nullopt;
    F = *Fitted;
  }
  F.Value = floor(F.Value, int64_t(1) << Low) * (int64_t(1) << Low);
  return F;
}

/// Whether \p Place has unit coefficients and a counter that \p Length bounds.
bool Evaluator::staysNear(const Polynomial &Place, const Polynomial &Length) {
  auto IsBounded = [&](const Atom &A) {
    BasicBlock *Exiting = A.Owner ? A.Owner->getExitingBlock() : nullptr;
    if (!Exiting || Depth + 1 >= MaxDepth)
      return false;
    Test T = test(cast<BranchInst>(Exiting->getTerminator())->getCondition());
    return T.Holds && anyAtom(*T.Holds, [&](const Atom &Bound) {
             return anyAtom(Length,
                            [&](const Atom &Part) { return &Part == &Bound; });
           });
  };
  return (Place - Place.constant()).height() == 1 && anyAtom(Place, IsBounded);
}

/// Reads (i + 1) % n and (i - 1 + n) % n as the neighbours on a ring. A guard
/// keeps the dividend within a turn of them.
Evaluator::MaybeForm Evaluator::wrapAround(Instruction &I) {
  bool IsSigned = I.getOpcode() == Instruction::SRem;
  MaybeForm Place = exactly(I.getOperand(0), IsSigned);
  MaybeForm Length = exactly(I.getOperand(1), IsSigned);
  if (!Place || !Length || !isAffine(Place->Value) ||
      isInvariant(Place->Value) || !isAffine(Length->Value) ||
      !isInvariant(Length->Value) || !staysNear(Place->Value, Length->Value))
    return std::nullopt;
  Form Result = combine(*Place, *Length, Place->Value, true);
  Result.IsExact = IsSigned;
  Result.Needs.insert({Place->Value, 63, /*IsSigned=*/false});
  Result.Needs.insert({Length->Value * 3 - Place->Value - 1, 63, false});
  for (unsigned Turn = 0; Turn < 2; ++Turn) {
    Polynomial Less = Result.Value - Length->Value;
    Result.Value = intern({Atom::Select, nullptr, nullptr, Less, Result.Value,
                           leaf(Condition::NonNegative, Less)});
  }
  return Result;
}

Evaluator::MaybeForm Evaluator::division(Instruction &I) {
  unsigned Opcode = I.getOpcode();
  bool IsRemainder = Opcode == Instruction::SRem || Opcode == Instruction::URem;
  if (IsRemainder && !isa<Constant>(I.getOperand(1)))
    return wrapAround(I);
  if (MaybeForm F = ReadsQuadratics ? half(I) : std::nullopt)
    return F;
  const APInt *Constant = nullptr;
  if (!match(I.getOperand(1), m_APInt(Constant)) ||
      !Constant->isStrictlyPositive() ||
      Constant->uge(I.isShift() ? std::min(widthOf(&I), 62U)
                                : MaxAffineCoefficient))
    return std::nullopt;
  int64_t Divisor = Constant->getSExtValue();
  if (I.isShift())
    Divisor = int64_t(1) << Divisor;
  bool IsSigned = Opcode == Instruction::AShr || Opcode == Instruction::SDiv ||
                  Opcode == Instruction::SRem;

  // Two shifts that extend the low bits of a value.
  Form Whole = form(I.getOperand(0));
  if (I.isShift() && Whole.Value.content() % Divisor == 0) {
    unsigned Bits = widthOf(&I) - Constant->getZExtValue();
    Whole.Value = Whole.Value.shrink(Divisor);
    MaybeForm F = Bits >= WideBits || Whole.IsExact
                      ? inRange(Whole, Bits, IsSigned)
                      : std::nullopt;
    if (F)
      F->IsExact = true;
    return F;
  }

  if (isInvariant(Whole.Value) || Divisor >= MaxAffineCoefficient)
    return std::nullopt;
  MaybeForm F = exactly(I.getOperand(0), IsSigned);
  if (!F || !isAffine(F->Value))
    return std::nullopt;
  if (IsSigned && !I.isShift())
    F->Value = intern({IsRemainder ? Atom::Remainder : Atom::Quotient, nullptr,
                       nullptr, F->Value, Divisor});
  else
    F->Value =
        IsRemainder ? modulo(F->Value, Divisor) : floor(F->Value, Divisor);
  F->IsExact = IsSigned || Divisor > 1;
  return F;
}

Evaluator::MaybeForm Evaluator::intrinsic(Instruction &I) {
  Intrinsic::ID Id = cast<CallInst>(I).getIntrinsicID();
  auto *Extremum = dyn_cast<MinMaxIntrinsic>(&I);
  if (Nest.isInvariant(&I) ||
      (!Extremum && Id != Intrinsic::abs && Id != Intrinsic::usub_sat))
    return std::nullopt;
  bool IsSigned = Extremum ? Extremum->isSigned() : Id == Intrinsic::abs;
  MaybeForm A = exactly(I.getOperand(0), IsSigned);
  MaybeForm B = Id == Intrinsic::abs ? A : exactly(I.getOperand(1), IsSigned);
  if (!A || !B || !isAffine(A->Value) || !isAffine(B->Value))
    return std::nullopt;
  Atom Result{Atom::Max, nullptr, nullptr, A->Value, B->Value};
  if (Id == Intrinsic::abs)
    Result.Second = -A->Value;
  else if (Id == Intrinsic::usub_sat)
    std::tie(Result.First, Result.Second) = std::pair(A->Value - B->Value, 0);
  else if (Extremum->isMin())
    Result.Kind = Atom::Min;
  Form F = combine(*A, *B, intern(Result), true);
  F.IsExact = Extremum && IsSigned;
  return F;
}

/// 1 where \p C holds and 0 elsewhere, if it tests a parity.
std::optional<Polynomial> Evaluator::asBit(const Condition &C) const {
  if (C.Kind != Condition::Zero && C.Kind != Condition::NonZero)
    return std::nullopt;
  for (const Monomial &M : make_first_range(C.Tested.terms())) {
    if (M.size() != 1 || Atoms[M[0]].Kind != Atom::Modulo ||
        Atoms[M[0]].Second != 2)
      continue;
    Polynomial Parity(M, 1);
    if (C.Tested == Parity || C.Tested == Parity - 1)
      return (C.Tested == Parity) == (C.Kind == Condition::NonZero)
                 ? Parity
                 : 1 - Parity;
  }
  return std::nullopt;
}

Evaluator::MaybeForm Evaluator::select(Value *Choice, const Form &Then,
                                       const Form &Else) {
  Test T = test(Choice);
  if (!T.Holds || !isAffine(*T.Holds) || hasData(Then.Value - Else.Value))
    return std::nullopt;
  Form Result = combine(Then, Else, 0, true);
  Result.Needs.insert(T.Needs.begin(), T.Needs.end());
  // LLVM spells (t % 2) * n as a select.
  Polynomial Difference = Then.Value - Else.Value;
  std::optional<Polynomial> Bit = asBit(*T.Holds);
  if (Bit && isInvariant(Difference)) {
    Result.Value = Else.Value + Difference * *Bit;
    return Result;
  }
  auto Choose = [&](const Polynomial &A, const Polynomial &B) {
    return A == B ? A : intern({Atom::Select, nullptr, nullptr, A, B, T.Holds});
  };
  if (isAffine(Then.Value) && isAffine(Else.Value)) {
    int64_t Unit = std::gcd(Then.Value.content(), Else.Value.content());
    if (Unit != 0)
      Result.Value =
          Choose(Then.Value.shrink(Unit), Else.Value.shrink(Unit)) * Unit;
    return Result;
  }
  // One of two rows, or one of two places in a row.
  if (!isAffine(Difference))
    return std::nullopt;
  int64_t Unit = std::max<int64_t>(Difference.content(), 1);
  Result.Value = Else.Value + Choose(Difference.shrink(Unit), 0) * Unit;
  return Result;
}

Evaluator::MaybeForm Evaluator::extension(Instruction &I) {
  Value *Narrow = I.getOperand(0);
  if (widthOf(Narrow) == 1)
    return Nest.isInvariant(&I)
               ? std::nullopt
               : select(Narrow, {isa<SExtInst>(I) ? -1 : 1, true}, {0, true});
  bool IsSigned = isa<SExtInst>(I) || (I.hasNonNeg() && form(Narrow).IsExact);
  MaybeForm F = exactly(Narrow, IsSigned);
  if (F)
    F->IsExact = true;
  return F;
}

Form Evaluator::stepForm(const Step &S) {
  Form Sum{S.Constant, S.NeverWraps};
  for (auto [Term, Scale] : S.Terms) {
    Form F = form(Term);
    Sum = combine(Sum, F, Sum.Value + F.Value * Scale, true);
  }
  return Sum;
}

Evaluator::MaybeForm Evaluator::induction(PHINode &Phi, const Form &Start) {
  std::optional<Step> S = findStep(Phi);
  if (!S)
    return std::nullopt;
  Form Stride = stepForm(*S);
  return combine(Start, Stride,
                 Start.Value + Stride.Value * counter(Nest.loopOf(&Phi)), true);
}

Evaluator::MaybeForm Evaluator::evaluate(Instruction &I) {
  if (any_of(I.operands(), [](const Value *V) {
        return V->getType()->isIntegerTy() && widthOf(V) > 64;
      }))
    return std::nullopt;
  switch (I.getOpcode()) {
  case Instruction::Or:
    return cast<PossiblyDisjointInst>(I).isDisjoint() ? arithmetic(I)
                                                      : std::nullopt;
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Shl:
    return arithmetic(I);
  case Instruction::And:
  case Instruction::Xor:
    return bitwise(I);
  case Instruction::AShr:
  case Instruction::LShr:
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::SRem:
  case Instruction::URem:
    return division(I);
  case Instruction::SExt:
  case Instruction::ZExt:
    return extension(I);
  case Instruction::Trunc:
  case Instruction::Freeze: {
    Form F = form(I.getOperand(0));
    bool IsLoneAtom = F.Value == opaque(I.getOperand(0)).Value;
    if (hasData(F.Value) ||
        (IsLoneAtom && isa<TruncInst>(I) && !I.hasNoSignedWrap()))
      return std::nullopt;
    F.IsExact &= isa<TruncInst>(I) ? I.hasNoSignedWrap() : IsLoneAtom;
    return F;
  }
  case Instruction::Select:
    return Nest.isInvariant(&I) ? std::nullopt
                                : select(I.getOperand(0), form(I.getOperand(1)),
                                         form(I.getOperand(2)));
  case Instruction::Call:
    return intrinsic(I);
  case Instruction::PHI: {
    auto &Phi = cast<PHINode>(I);
    if (!findStep(Phi)) {
      std::optional<Address> Sum = carried(Phi);
      return Sum ? MaybeForm(Sum->Offset) : std::nullopt;
    }
    BasicBlock *Before = Nest.loopOf(&I)->getLoopPreheader();
    return induction(Phi, form(Phi.getIncomingValueForBlock(Before)));
  }
  default:
    return std::nullopt;
  }
}

Form Evaluator::form(Value *V) {
  if (auto Known = Forms.find(V); Known != Forms.end())
    return Known->second;
  SaveAndRestore Deeper(Depth, Depth + 1);
  MaybeForm F;
  auto *I = dyn_cast<Instruction>(V);
  if (auto *Constant = dyn_cast<ConstantInt>(V))
    F = Form{widthOf(V) == 1 ? int64_t(Constant->isOne())
                             : Constant->getSExtValue(),
             true};
  else if (I && widthOf(V) > 1 && Depth < MaxDepth)
    F = evaluate(*I);
  bool IsUsable = F && F->Value.height() != INT64_MAX &&
                  F->Value.terms().size() <= MaxTerms &&
                  F->Needs.size() <= MaxTerms &&
                  (F->Value.isZero() || F->Value.leader().size() <= MaxDegree);
  Form Result = IsUsable ? *F : opaque(V);
  return Forms[V] = Result;
}
