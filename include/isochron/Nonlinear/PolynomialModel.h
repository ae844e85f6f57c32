/// \file
/// Text models in isl's notation whose formulas may multiply names:
///
///   context    [p, m] -> { : m >= 0 }
///   domain     { S[i, j] : 0 <= i, j <= m and i*i + j^2 <= m^2 }
///   write      { S[i, j] -> A[p*i + 2j] }
///   dependence { S[i, j] -> S[i + p, j] }
#ifndef ISOCHRON_NONLINEAR_POLYNOMIALMODEL_H
#define ISOCHRON_NONLINEAR_POLYNOMIALMODEL_H

#include "isochron/Algebra/SignFormula.h"
#include "isochron/Model/Scanner.h"

namespace isochron {

/// Variables number the parameters first, and then a statement's iterators.
struct PolynomialModel {
  /// The image of each instance: a cell, or an instance that must wait for it.
  struct Image {
    enum Role : uint8_t { Read, Write, Dependence };
    Role Kind = Read;
    std::string Target;
    std::vector<ExactPolynomial> Subscripts;
  };
  struct Statement {
    std::string Name;
    std::vector<std::string> Iterators;
    SignFormula Domain;
    std::vector<Image> Images;
  };

  /// In order of first mention. Any name that is no iterator is one.
  std::vector<std::string> Parameters;
  SignFormula Context;
  /// At least one.
  std::vector<Statement> Statements;

  /// The names of the variables of \p S.
  std::vector<std::string> namesIn(const Statement &S) const;
};

llvm::Expected<PolynomialModel> readPolynomialModel(llvm::StringRef Text,
                                                    llvm::StringRef File);

/// Reads all of \p Run. Variable V is Names[V]; other names are errors.
llvm::Expected<ExactPolynomial>
readPolynomial(Tokens Run, llvm::ArrayRef<std::string> Names);

/// Likewise for comparisons of integers, which may be chained and list several
/// operands, under `and`, `or` and `not`.
llvm::Expected<SignFormula> readFormula(Tokens Run,
                                        llvm::ArrayRef<std::string> Names);

} // namespace isochron

#endif
