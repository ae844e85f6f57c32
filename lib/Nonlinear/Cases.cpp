#include "isochron/Nonlinear/Cases.h"
#include "isochron/Algebra/Decomposition.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace isochron {

/// A case that takes longer to rule out is kept, which does no harm.
constexpr uint64_t OperationsPerQuestion = 200'000;

bool SignOracle::allows(ArrayRef<SignFormula> Known, const SignFormula &F) {
  SignFormula All{SignFormula::And, Known};
  All.Parts.push_back(Context);
  All.Parts.push_back(F);
  uint64_t Share = std::min(Work.left(), OperationsPerQuestion);
  Allowance Part(Share);
  bool Result = mayHold(All, Part);
  Work.spend(Share - Part.left());
  return Result;
}

bool SignOracle::proves(const SignFormula &Claim) {
  return !allows(Assumed, Claim.complement());
}

unsigned SignOracle::choose(ArrayRef<SignFormula> Options) {
  if (isAbandoned())
    return 0;
  if (Asked == Pending.size()) {
    SmallVector<unsigned, 3> Possible;
    for (auto [Position, Option] : enumerate(Options))
      if (allows(Assumed, Option))
        Possible.push_back(Position);
    // The case has real points, but none with integer values.
    IsEmpty = Possible.empty();
    if (IsEmpty)
      return 0;
    Pending.push_back(Possible);
    Splits.push_back(Possible.size() > 1);
  }
  unsigned Taken = Pending[Asked].back();
  if (Splits[Asked++])
    Assumed.push_back(Options[Taken]);
  return Taken;
}

int SignOracle::sign(const ExactPolynomial &P) {
  if (P.isConstant())
    return signOf(P.constant());
  ExactPolynomial Simple = primitivePart(P);
  return int(choose({SignFormula::nonNegative(-Simple - 1),
                     SignFormula::zero(Simple),
                     SignFormula::nonNegative(Simple - 1)})) -
         1;
}

bool SignOracle::isNegative(const ExactPolynomial &P) {
  if (P.isConstant())
    return P.constant() < 0;
  SignFormula IsNot = SignFormula::nonNegative(primitivePart(P));
  return choose({IsNot.complement(), IsNot}) == 0;
}

/// The assumptions, without those that follow from the others.
SignFormula SignOracle::describeCase() {
  std::vector<SignFormula> Needed = Assumed;
  for (size_t Position = Needed.size(); Position-- != 0;) {
    std::vector<SignFormula> Others = Needed;
    Others.erase(Others.begin() + Position);
    if (!allows(Others, Needed[Position].complement()))
      Needed = std::move(Others);
  }
  return {SignFormula::And, Needed};
}

Error SignOracle::forEachCase(function_ref<void()> Algorithm,
                              function_ref<void(const SignFormula &)> Keep) {
  do {
    Asked = 0;
    Assumed.clear();
    IsEmpty = false;
    Algorithm();
    if (!isAbandoned())
      Keep(describeCase());
    for (; !Pending.empty(); Pending.pop_back(), Splits.pop_back()) {
      Pending.back().pop_back();
      if (!Pending.back().empty())
        break;
    }
  } while (!Pending.empty() && Work.spend(1));
  return Work.check("splitting on the signs of the parameters");
}

} // namespace isochron
