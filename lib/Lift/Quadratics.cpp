/// \file
/// The part of the Evaluator that reads quadratic subscripts.
///
/// A square x * x is written as 2 * Pairs(x) + x. In that basis a polynomial is
/// always even just if its coefficients are, so i * (i + 1) / 2 divides
/// exactly.
#include "Evaluator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// Each running sum reads the body of its loop twice.
constexpr unsigned MaxRunningSums = 64;

bool Evaluator::isQuadratic(const Polynomial &P) const {
  return any_of(make_first_range(P.terms()), [&](const Monomial &M) {
    return any_of(M, [&](unsigned A) { return Atoms[A].isQuadratic(); });
  });
}

/// x * (x - 1) / 2 for the atom \p X. That of an invariant is an invariant,
/// which is right if \p Needs hold.
Polynomial Evaluator::pairsOfAtom(unsigned X, Requirements &Needs) {
  Polynomial Operand = Polynomial::atom(X);
  if (Atoms[X].Kind != Atom::Invariant)
    return intern({Atom::Pairs, nullptr, nullptr, Operand});
  Needs.insert({Operand, 32, /*IsSigned=*/true});
  Value *&Known = InvariantPairs[X];
  if (!Known) {
    IRBuilder<> B(Nest.prologue().getTerminator());
    Value *Wide = emitTerm(B, {X}, 1);
    Known =
        B.CreateAShr(B.CreateMul(Wide, B.CreateSub(Wide, B.getInt64(1))), 1);
  }
  return opaque(Known).Value;
}

std::optional<Polynomial> Evaluator::multiply(const Polynomial &A,
                                              const Polynomial &B,
                                              Requirements &Needs) {
  if (A.isConstant() || B.isConstant())
    return A * B;
  Polynomial Plain = A * B, Result;
  if (hasData(Plain) || isQuadratic(Plain) || Plain.height() == INT64_MAX)
    return std::nullopt;
  for (const auto &[M, Scale] : Plain.terms()) {
    auto Varying =
        count_if(M, [&](unsigned X) { return !isInvariant(Monomial{X}); });
    if (M.size() == 2 && M[0] == M[1])
      Result += (pairsOfAtom(M[0], Needs) * 2 + Polynomial::atom(M[0])) * Scale;
    else if (Varying < 2)
      Result += Polynomial(M, Scale);
    else if (M.size() == 2)
      Result += intern({Atom::Product, nullptr, nullptr, Polynomial::atom(M[0]),
                        Polynomial::atom(M[1])}) *
                Scale;
    else
      return std::nullopt;
  }
  return Result;
}

std::optional<Polynomial> Evaluator::pairs(const Polynomial &X,
                                           Requirements &Needs) {
  std::optional<Polynomial> Twice = multiply(X, X - 1, Needs);
  if (!Twice || Twice->content() % 2 != 0)
    return std::nullopt;
  return Twice->shrink(2);
}

/// Reads a signed division of an even number by 2 or by -2.
Evaluator::MaybeForm Evaluator::half(Instruction &I) {
  auto *Divisor = dyn_cast<ConstantInt>(I.getOperand(1));
  if (I.getOpcode() != Instruction::SDiv || !Divisor ||
      Divisor->getValue().abs() != 2)
    return std::nullopt;
  MaybeForm F = exactly(I.getOperand(0), /*IsSigned=*/true);
  if (!F || F->Value.content() % 2 != 0)
    return std::nullopt;
  return Form{F->Value.shrink(Divisor->getSExtValue()), true, F->Needs};
}

SmallVector<Polynomial, 1>
Evaluator::squaredInvariants(const Polynomial &P) const {
  SmallVector<Polynomial, 1> Found;
  for (const auto &Entry : InvariantPairs)
    if (anyAtom(P, [&](const Atom &A) { return A.Source == Entry.second; }))
      Found.push_back(Polynomial::atom(Entry.first));
  return Found;
}

std::optional<Parabola> Evaluator::asParabola(const Polynomial &P) {
  // The pivot is the atom that has a unit coefficient in the row.
  Parabola Result;
  Polynomial Pivot;
  for (const auto &[M, Scale] : P.terms())
    if (M.size() == 1 && Atoms[M[0]].Kind == Atom::Pairs &&
        (Pivot.isZero() || std::abs(Scale) <= std::abs(Result.Growth))) {
      Pivot = Atoms[M[0]].First;
      Result.Growth = Scale;
    }
  if (Pivot.isZero())
    return std::nullopt;
  Result.Row = Pivot;
  for (const auto &[M, Scale] : P.terms()) {
    const Atom *A = M.size() == 1 ? &Atoms[M[0]] : nullptr;
    if (A && A->Kind == Atom::Product &&
        (A->First == Pivot || A->Second == Pivot))
      Result.Row += (A->First + A->Second - Pivot) * (Scale / Result.Growth);
  }
  Requirements None;
  std::optional<Polynomial> Curve = pairs(Result.Row, None);
  if (!Curve)
    return std::nullopt;
  Result.Rest = P - *Curve * Result.Growth;
  if (isQuadratic(Result.Rest))
    return std::nullopt;
  Result.Slope = stepsOf(Result.Rest)[Pivot.leader().front()];
  Result.Rest -= Result.Slope * Result.Row;
  return Result;
}

/// An integer is read as an address without a root.
Address Evaluator::place(Value *V) {
  return V->getType()->isPointerTy() ? address(V) : Address{{}, 0, form(V)};
}

/// Reads \p V on the assumption that \p Phi is \p Guess.
Address Evaluator::placeIf(Value *V, PHINode &Phi, const Address &Guess) {
  SaveAndRestore KeepForms(Forms);
  SaveAndRestore KeepTests(Tests);
  SaveAndRestore KeepAddresses(Addresses);
  if (Phi.getType()->isPointerTy())
    Addresses[&Phi] = Guess;
  else
    Forms[&Phi] = Guess.Offset;
  return place(V);
}

void Evaluator::requireIn(const BasicBlock *BB, const Requirements &Needs,
                          Requirements &All) const {
  for (Requirement R : Needs) {
    if (!R.Place)
      R.Place = find(Nest.Order, BB) - Nest.Order.begin();
    All.insert(R);
  }
}

static bool areComparable(const Address &A, const Address &B) {
  return A.Roots == B.Roots && A.Plane == B.Plane;
}

/// The length of an inner loop is clamped at zero. This takes each clamp of
/// \p Step to be idle, which leaves more terms than if the loop were empty.
Polynomial Evaluator::withoutClamps(const Polynomial &Step) const {
  Polynomial Result = Step;
  for (const auto &[M, Scale] : Step.terms()) {
    const Atom *A = M.size() == 1 ? &Atoms[M[0]] : nullptr;
    if (!A || (A->Kind != Atom::Min && A->Kind != Atom::Max))
      continue;
    Polynomial Others = Result - Polynomial(M, Scale);
    Polynomial First = Others + A->First * Scale;
    Polynomial Second = Others + A->Second * Scale;
    auto Size = [](const Polynomial &P) {
      return (P - P.constant()).terms().size();
    };
    Result = Size(First) >= Size(Second) ? First : Second;
  }
  return Result;
}

/// Reads a counter whose step is affine in the iterator. The step is guessed
/// from one iteration, and a requirement proves the closed form by induction.
std::optional<Address> Evaluator::runningSum(PHINode &Phi) {
  if (++RunningSums > MaxRunningSums)
    return std::nullopt;
  const Loop *L = Nest.loopOf(&Phi);
  Value *Next = Phi.getIncomingValueForBlock(L->getLoopLatch());
  Address Sum = place(Phi.getIncomingValueForBlock(L->getLoopPreheader()));
  Sum.Offset.IsExact = false;
  Polynomial Step =
      withoutClamps(placeIf(Next, Phi, Sum).Offset.Value - Sum.Offset.Value);
  int64_t Growth = Step.coefficient({iteration(L).Atom});
  Polynomial FirstStep = Step - counter(L) * Growth;
  if (!isAffine(Step) ||
      anyAtom(FirstStep, [&](const Atom &A) { return L->contains(A.Owner); }))
    return std::nullopt;
  Requirements &Needs = Sum.Offset.Needs;
  std::optional<Polynomial> Linear = multiply(FirstStep, counter(L), Needs);
  std::optional<Polynomial> Curve = pairs(counter(L), Needs);
  if (!Linear || !Curve)
    return std::nullopt;
  Sum.Offset.Value += *Linear + *Curve * Growth;

  Address After = placeIf(Next, Phi, Sum);
  Polynomial Error = After.Offset.Value - Sum.Offset.Value - Step;
  if (!areComparable(After, Sum) || !isAffine(Error))
    return std::nullopt;
  After.Offset.Needs.insert({Error, 0, /*IsSigned=*/false});
  requireIn(L->getLoopLatch(), After.Offset.Needs, Needs);
  return Sum;
}

/// Reads a counter after a loop that a branch may skip, as if the loop ran. It
/// requires that this makes no difference where the loop is skipped.
std::optional<Address> Evaluator::afterSkippedLoop(PHINode &Phi) {
  BasicBlock *Fork =
      Nest.Dominators.getNode(Phi.getParent())->getIDom()->getBlock();
  int Short = Phi.getBasicBlockIndex(Fork);
  if (Phi.getNumIncomingValues() != 2 || Short < 0 ||
      Nest.Loops.getLoopFor(Fork) != Nest.loopOf(&Phi))
    return std::nullopt;
  Address Skipped = place(Phi.getIncomingValue(Short));
  Address Ran = place(Phi.getIncomingValue(1 - Short));
  Form Error{Ran.Offset.Value - Skipped.Offset.Value, true}, Zero{0, true};
  if (!areComparable(Ran, Skipped) || !isAffine(Error.Value))
    return std::nullopt;
  auto *Branch = cast<BranchInst>(Fork->getTerminator());
  if (Branch->getSuccessor(0) != Phi.getParent())
    std::swap(Error, Zero);
  MaybeForm Lost = select(Branch->getCondition(), Error, Zero);
  if (!Lost)
    return std::nullopt;
  Requirements Needs;
  Lost->Needs.insert({Lost->Value, 0, /*IsSigned=*/false});
  requireIn(Fork, Lost->Needs, Needs);
  requireIn(Fork, Skipped.Offset.Needs, Needs);
  requireIn(Phi.getIncomingBlock(1 - Short), Ran.Offset.Needs, Needs);
  Ran.Offset = {Ran.Offset.Value, false, Needs};
  return Ran;
}

std::optional<Address> Evaluator::carried(PHINode &Phi) {
  if (!ReadsQuadratics)
    return std::nullopt;
  return Nest.Loops.isLoopHeader(Phi.getParent()) ? runningSum(Phi)
                                                  : afterSkippedLoop(Phi);
}

SmallVector<Address, 0>
Evaluator::quadraticAddresses(ArrayRef<Instruction *> Accesses) {
  SaveAndRestore Mode(ReadsQuadratics, true);
  SaveAndRestore KeepForms(Forms, decltype(Forms)());
  SaveAndRestore KeepTests(Tests);
  SaveAndRestore KeepAddresses(Addresses, decltype(Addresses)());
  return map_to_vector<0>(Accesses, [&](Instruction *Access) {
    return address(getLoadStorePointerOperand(Access));
  });
}
