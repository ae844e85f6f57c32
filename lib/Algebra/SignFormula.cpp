#include "isochron/Algebra/SignFormula.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace isochron {

SignFormula SignFormula::complement() const {
  if (Kind == NonNegative)
    return nonNegative(-Tested - 1);
  if (Kind == Zero)
    return {Or, {nonNegative(Tested - 1), nonNegative(-Tested - 1)}};
  SignFormula Result{Kind == And ? Or : And};
  for (const SignFormula &Part : Parts)
    Result.Parts.push_back(Part.complement());
  return Result;
}

void SignFormula::forEachLeaf(function_ref<void(SignFormula &)> Visit) {
  if (isLeaf())
    Visit(*this);
  for (SignFormula &Part : Parts)
    Part.forEachLeaf(Visit);
}

std::optional<bool> SignFormula::decide(Signs SignOf) const {
  if (isLeaf()) {
    std::optional<int> Sign = SignOf(Tested);
    if (!Sign)
      return std::nullopt;
    return Kind == Zero ? *Sign == 0 : *Sign >= 0;
  }
  std::optional<bool> Result = Kind == And;
  for (const SignFormula &Part : Parts) {
    std::optional<bool> Truth = Part.decide(SignOf);
    if (!Truth)
      Result.reset();
    else if (*Truth == (Kind == Or))
      return Truth;
  }
  return Result;
}

bool SignFormula::holdsAt(ArrayRef<BigInt> Values) const {
  return decide([&](const ExactPolynomial &P) {
           return signOf(evaluate(P, Values));
         }) == true;
}

std::optional<std::vector<ExactPolynomial>> SignFormula::inequalities() const {
  if (Kind == Or)
    return std::nullopt;
  std::vector<ExactPolynomial> All;
  if (isLeaf())
    All.push_back(Tested);
  if (Kind == Zero)
    All.push_back(-Tested);
  for (const SignFormula &Part : Parts) {
    std::optional<std::vector<ExactPolynomial>> More = Part.inequalities();
    if (!More)
      return std::nullopt;
    append_range(All, *More);
  }
  return All;
}

static std::string formatLeaf(const SignFormula &F,
                              ArrayRef<std::string> Names) {
  bool IsTurned =
      !F.Tested.isZero() && F.Tested.coefficient(F.Tested.leader()) < 0;
  ExactPolynomial P = IsTurned ? -F.Tested : F.Tested;
  ExactPolynomial Constant = constantPolynomial(P.constant());
  const char *Relation = IsTurned ? " <= " : " >= ";
  return format(P - Constant, Names) +
         (F.Kind == SignFormula::Zero ? " == " : Relation) +
         format(-Constant, Names);
}

std::string format(const SignFormula &F, ArrayRef<std::string> Names) {
  if (F.isLeaf())
    return formatLeaf(F, Names);
  if (F.Parts.empty())
    return F.Kind == SignFormula::And ? "1" : "0";
  auto Format = [&](const SignFormula &Part) {
    bool IsMixed = !Part.isLeaf() && Part.Kind != F.Kind && F.Parts.size() > 1;
    return IsMixed ? "(" + format(Part, Names) + ")" : format(Part, Names);
  };
  return join(map_range(F.Parts, Format),
              F.Kind == SignFormula::And ? " && " : " || ");
}

} // namespace isochron
