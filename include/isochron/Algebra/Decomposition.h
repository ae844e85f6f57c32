/// \file
/// Cylindrical algebraic decomposition (Collins, with Hong's projection).
///
/// The real line of the first variable is cut at the roots of some polynomials
/// into *sections*, the roots, and *sectors*, the open intervals around them.
/// Above each such cell the next variable is cut likewise, by roots that keep
/// their number and order all over the cell. On a cell of the last variable
/// every formula has one truth value.
///
/// For x^2 + y^2 <= 1, x is cut at -1 and 1. Above the sector between them, y
/// is cut at the two roots of x^2 + y^2 - 1.
#ifndef ISOCHRON_ALGEBRA_DECOMPOSITION_H
#define ISOCHRON_ALGEBRA_DECOMPOSITION_H

#include "isochron/Algebra/Allowance.h"
#include "isochron/Algebra/SignFormula.h"

namespace isochron {

struct Cell {
  /// A polynomial in the next variable, as it behaves above the cell.
  struct Cutter {
    /// Without the leading terms that vanish.
    ExactPolynomial Trimmed;
    /// The position in Above of each distinct root.
    llvm::SmallVector<unsigned, 2> Sections;
  };

  /// It is outside the context, or is known to hold no integer point.
  bool IsIrrelevant = false;
  /// A bit for each formula that holds, if nothing is above.
  uint64_t Members = 0;
  /// Sectors at the even positions and sections at the odd ones. Empty in the
  /// last variable, and where no formula can hold.
  std::vector<Cell> Above;
  /// The same polynomials for all cells of one variable.
  std::vector<Cutter> Cutters;
};

constexpr unsigned MaxDecomposedFormulas = 64;

/// Returns the cell of no variables, above which the space of \p Variables is
/// cut for the integer points of \p Formulas within \p Context.
llvm::Expected<Cell> decomposeSpace(llvm::ArrayRef<SignFormula> Formulas,
                                    const SignFormula &Context,
                                    unsigned Variables, Allowance &Work);

/// False only if \p F holds at no integer point. It is false whenever \p F
/// holds at no real point, unless \p Work runs out.
bool mayHold(SignFormula F, Allowance &Work);

} // namespace isochron

#endif
