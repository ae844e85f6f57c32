#include "isochron/Solver/LinearProgram.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;

LinearExpr &LinearExpr::add(const LinearExpr &Other, int64_t Factor) {
  if (Factor == 0)
    return *this;
  Constant += Factor * Other.Constant;
  for (auto [Variable, Coefficient] : Other.Terms) {
    Term *Place = llvm::partition_point(
        Terms, [Wanted = Variable](const Term &T) { return T.first < Wanted; });
    if (Place == Terms.end() || Place->first != Variable)
      Terms.insert(Place, {Variable, Factor * Coefficient});
    else if ((Place->second += Factor * Coefficient) == 0)
      Terms.erase(Place);
  }
  return *this;
}

LinearExpr LinearExpr::magnitude() const {
  LinearExpr Result;
  for (auto [Variable, Coefficient] : Terms)
    Result.Terms.emplace_back(Variable, std::abs(Coefficient));
  return Result;
}

LinearExpr isochron::dot(llvm::ArrayRef<LinearExpr> Unknowns,
                         llvm::ArrayRef<int64_t> Factors) {
  LinearExpr Sum;
  for (auto [Unknown, Factor] : llvm::zip(Unknowns, Factors))
    Sum.add(Unknown, Factor);
  return Sum;
}

int64_t Solution::operator[](const LinearExpr &E) const {
  IntVector Coefficients{E.Constant}, Values{Denominator};
  for (auto [Variable, Coefficient] : E.Terms) {
    Coefficients.push_back(Coefficient);
    Values.push_back(Numerators[Variable]);
  }
  return dot(Coefficients, Values);
}

LinearExpr LinearProgram::addVariable() {
  LinearExpr Variable;
  Variable.Terms.emplace_back(NumVariables++, 1);
  return Variable;
}

LinearExpr LinearProgram::addSignedVariable() {
  LinearExpr Negative = addVariable();
  return addVariable() - Negative;
}

void LinearProgram::requireNonNegative(LinearExpr E) {
  if (E.Constant < 0 ||
      llvm::any_of(E.Terms, [](LinearExpr::Term T) { return T.second < 0; }))
    Constraints.push_back(std::move(E));
}

void LinearProgram::requireZero(const LinearExpr &E) {
  requireNonNegative(E);
  requireNonNegative(-1 * E);
}

void LinearProgram::minimize(LinearExpr Objective) {
  assert(llvm::all_of(Objective.Terms,
                      [](LinearExpr::Term T) { return T.second > 0; }) &&
         "the objective must be bounded below");
  Objectives.push_back(std::move(Objective));
}

Solution LinearProgram::solveScalable() const {
  Solution S = solveInteger();
  if (S.Status != Solution::OutOfBudget)
    return S;
  S = solveRational();
  S.Denominator = 1;
  return S;
}

std::optional<std::vector<bool>> LinearProgram::findAttainable(
    llvm::ArrayRef<std::vector<LinearExpr>> Goals) const {
  LinearProgram Relaxed = *this;
  std::vector<LinearExpr> Missed;
  LinearExpr Total;
  for (const std::vector<LinearExpr> &Goal : Goals) {
    Total.add(Missed.emplace_back(Relaxed.addVariable()));
    for (const LinearExpr &E : Goal)
      Relaxed.requireNonNegative(E + Missed.back() - 1);
  }
  Relaxed.Objectives = {Total};
  Solution S = Relaxed.solveRational();
  if (!S)
    return std::nullopt;
  std::vector<bool> Attained;
  Attained.reserve(Missed.size());
  for (const LinearExpr &Shortfall : Missed)
    Attained.push_back(S[Shortfall] == 0);
  return Attained;
}
