#include "isochron/Algebra/Formula.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace isochron {

Formula Formula::complement() const {
  if (Kind == NonNegative)
    return nonNegative(-Tested - 1);
  if (Kind == Zero)
    return {Or, {nonNegative(Tested - 1), nonNegative(-Tested - 1)}};
  Formula Result{Kind == And ? Or : And};
  for (const Formula &Part : Parts)
    Result.Parts.push_back(Part.complement());
  return Result;
}

void Formula::forEachLeaf(function_ref<void(Formula &)> Visit) {
  if (isLeaf())
    Visit(*this);
  for (Formula &Part : Parts)
    Part.forEachLeaf(Visit);
}

std::optional<bool> Formula::decide(Signs SignOf) const {
  if (isLeaf()) {
    std::optional<int> Sign = SignOf(Tested);
    if (!Sign)
      return std::nullopt;
    return Kind == Zero ? *Sign == 0 : *Sign >= 0;
  }
  std::optional<bool> Result = Kind == And;
  for (const Formula &Part : Parts) {
    std::optional<bool> Truth = Part.decide(SignOf);
    if (!Truth)
      Result.reset();
    else if (*Truth == (Kind == Or))
      return Truth;
  }
  return Result;
}

bool Formula::holdsAt(ArrayRef<BigInt> Values) const {
  return decide([&](const ExactPolynomial &P) {
           return signOf(evaluate(P, Values));
         }) == true;
}

std::optional<std::vector<ExactPolynomial>> Formula::inequalities() const {
  if (Kind == Or)
    return std::nullopt;
  std::vector<ExactPolynomial> All;
  if (isLeaf())
    All.push_back(Tested);
  if (Kind == Zero)
    All.push_back(-Tested);
  for (const Formula &Part : Parts) {
    std::optional<std::vector<ExactPolynomial>> More = Part.inequalities();
    if (!More)
      return std::nullopt;
    append_range(All, *More);
  }
  return All;
}

static std::string formatLeaf(const Formula &F, ArrayRef<std::string> Names) {
  bool IsTurned =
      !F.Tested.isZero() && F.Tested.coefficient(F.Tested.leader()) < 0;
  ExactPolynomial P = IsTurned ? -F.Tested : F.Tested;
  ExactPolynomial Constant = constantPolynomial(P.constant());
  const char *Relation = IsTurned ? " <= " : " >= ";
  return format(P - Constant, Names) +
         (F.Kind == Formula::Zero ? " == " : Relation) +
         format(-Constant, Names);
}

std::string format(const Formula &F, ArrayRef<std::string> Names) {
  if (F.isLeaf())
    return formatLeaf(F, Names);
  if (F.Parts.empty())
    return F.Kind == Formula::And ? "1" : "0";
  auto Format = [&](const Formula &Part) {
    bool IsMixed = !Part.isLeaf() && Part.Kind != F.Kind && F.Parts.size() > 1;
    return IsMixed ? "(" + format(Part, Names) + ")" : format(Part, Names);
  };
  return join(map_range(F.Parts, Format),
              F.Kind == Formula::And ? " && " : " || ");
}

} // namespace isochron
