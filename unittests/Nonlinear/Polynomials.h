/// \file
/// Polynomials and models from text, and their points by enumeration.
#ifndef ISOCHRON_UNITTESTS_NONLINEAR_POLYNOMIALS_H
#define ISOCHRON_UNITTESTS_NONLINEAR_POLYNOMIALS_H

#include "isochron/Nonlinear/PolynomialModel.h"
#include "isochron/Nonlinear/ScanTree.h"
#include "llvm/ADT/STLExtras.h"

namespace isochron {

constexpr uint64_t Plenty = 50'000'000;

/// In x, y and z.
inline ExactPolynomial polynomial(llvm::StringRef Text) {
  std::vector<Token> All = cantFail(scan(Text, "test"));
  return cantFail(readPolynomial(Tokens(All).drop_back(), {"x", "y", "z"}));
}

inline SignFormula formula(llvm::StringRef Text) {
  std::vector<Token> All = cantFail(scan(Text, "test"));
  return cantFail(readFormula(Tokens(All).drop_back(), {"x", "y", "z"}));
}

inline PolynomialModel polynomialModel(llvm::StringRef Text) {
  return cantFail(readPolynomialModel(Text, "test"));
}

/// The values of all loops, and then the statement.
using Visit = std::vector<int64_t>;

inline std::vector<Visit> visitsOf(const ScanTree &Tree,
                                   llvm::ArrayRef<int64_t> Parameters = {}) {
  Allowance Work(Plenty);
  std::vector<Visit> Visits;
  cantFail(forEachPoint(
      Tree, std::vector<BigInt>(Parameters.begin(), Parameters.end()), Work,
      [&](unsigned Statement, llvm::ArrayRef<BigInt> Values) {
        Visits.emplace_back(Values.begin() + Parameters.size(), Values.end());
        Visits.back().push_back(Statement);
      }));
  return Visits;
}

/// Tries each point whose iterators are at most \p Reach in magnitude.
inline std::vector<Visit>
enumeratePoints(const PolynomialModel &M, int Reach,
                llvm::ArrayRef<int64_t> Parameters = {}) {
  std::vector<Visit> Visits;
  Visit Point(M.Statements.front().Iterators.size(), -Reach);
  for (bool HasMore = true; HasMore;) {
    std::vector<BigInt> Values(Parameters.begin(), Parameters.end());
    for (int64_t Value : Point)
      Values.emplace_back(Value);
    for (auto [Position, S] : llvm::enumerate(M.Statements))
      if (S.Domain.holdsAt(Values))
        Visits.emplace_back(Point).push_back(int64_t(Position));
    HasMore = llvm::any_of(llvm::reverse(Point), [&](int64_t &Value) {
      Value = Value == Reach ? -Reach : Value + 1;
      return Value != -Reach;
    });
  }
  return Visits;
}

} // namespace isochron

#endif
