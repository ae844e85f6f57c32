/// \file
/// Reads systems of recurrence equations.
#ifndef ISOCHRON_MODEL_EQUATIONS_H
#define ISOCHRON_MODEL_EQUATIONS_H

#include "isochron/Model/Model.h"
#include <map>

namespace isochron {

/// A piece of a statement written in C.
struct Fragment {
  enum FragmentKind : uint8_t {
    Verbatim, ///< Text.
    Cell,     ///< The cell of the statement's Ref-th access.
    Iterator, ///< The value of its Ref-th iterator.
  };

  FragmentKind Kind = Verbatim;
  std::string Text;
  unsigned Ref = 0;
};

using Formula = std::vector<Fragment>;

struct EquationSystem {
  /// One statement per equation, whose last access is its write. No cell is
  /// written twice, and the statements' positions mean nothing.
  Model M;
  /// Each equation as an assignment of doubles.
  std::vector<Formula> Formulas;
  /// The number of arguments of each function that C's library lacks.
  std::map<std::string, unsigned> Functions;
};

/// Reads a system such as
///
///   a(i, j) = b(i + 1, j - 1) + a(i, j - 1)
///   b[i, j] = a[i - 1, j] / 2   for j < i
///   domain 1 <= i, j <= N
///
/// docs/isochron-sched.md has the grammar. Errors read
/// "File:line:column: error: cause".
llvm::Expected<EquationSystem> readEquations(llvm::StringRef Text,
                                             llvm::StringRef File = "<text>");

} // namespace isochron

#endif
