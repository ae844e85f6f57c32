/// \file
/// Cuts a system of equations into its parts, without giving them a meaning.
#ifndef ISOCHRON_LIB_MODEL_EQUATIONSYNTAX_H
#define ISOCHRON_LIB_MODEL_EQUATIONSYNTAX_H

#include "isochron/Model/Scanner.h"

namespace isochron {

/// "a(i, j)", "a[i, j]", "a[i][j]" or "a".
struct Mention {
  const Token *Name = nullptr;
  std::vector<Tokens> Arguments;
  bool HasParentheses = false;
};

/// Takes a mention from \p Run, which starts with a name.
Mention takeMention(Tokens &Run);

struct EquationText {
  Mention Left;
  Tokens Right, Condition;
};

struct SystemText {
  std::vector<EquationText> Equations;
  /// The conditions that apply to every equation.
  std::vector<Tokens> Domains;
  std::vector<std::string> Parameters;
  /// The conditions on the parameters.
  std::vector<Tokens> Contexts;
};

llvm::Expected<SystemText> splitSystem(Tokens All);

/// Spells \p Condition for isl. A comma lists the names on its two sides, as in
/// "0 <= i, j < N", unless it follows a chain of comparisons; any other comma
/// means "and".
std::string spellCondition(Tokens Condition);

} // namespace isochron

#endif
