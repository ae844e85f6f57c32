/// \file
/// Loops whose bounds are roots of polynomials.
#ifndef ISOCHRON_NONLINEAR_SCANTREE_H
#define ISOCHRON_NONLINEAR_SCANTREE_H

#include "isochron/Algebra/Allowance.h"
#include "isochron/Algebra/SignFormula.h"

namespace isochron {

/// A real root of a polynomial in a loop's variable and those before it.
/// Wherever the loop is reached, the root exists and the leading coefficient
/// does not vanish.
struct RootBound {
  ExactPolynomial Of;
  /// Counts distinct roots from the least, but a quadratic always has two.
  unsigned Index = 0;
  /// Whether the loop leaves out the root itself.
  bool IsStrict = false;

  /// The position of the root among \p Count distinct ones.
  std::optional<unsigned> positionAmong(unsigned Count,
                                        unsigned Variable) const {
    if (Count == 1 && degreeIn(Of, Variable) == 2)
      return 0;
    return Index < Count ? std::optional(Index) : std::nullopt;
  }
};

/// Variables number the parameters first.
struct ScanNode {
  enum Shape : uint8_t {
    /// Runs Body for each integer Variable within all bounds. For a parameter,
    /// which has one value and may be unbounded, that is a test.
    Loop,
    /// Runs Body if Guard holds.
    Test,
    /// Runs the statements that have a bit in Members, in order.
    Statements
  };
  Shape Kind = Loop;
  unsigned Variable = 0;
  std::vector<RootBound> Lower, Upper;
  SignFormula Guard;
  uint64_t Members = 0;
  std::vector<ScanNode> Body;
};
using ScanTree = std::vector<ScanNode>;

/// Fails if a loop over an iterator lacks a bound.
llvm::Error checkBounded(const ScanTree &Tree, unsigned Parameters);

/// The first or, if \p IsUpper, the last integer that \p Bound allows, given
/// the \p Outer variables. Nothing if the root does not exist.
std::optional<BigInt> evaluate(const RootBound &Bound, bool IsUpper,
                               llvm::ArrayRef<BigInt> Outer, Allowance &Work);

/// Runs \p Tree in exact arithmetic. \p Visit gets a statement and the values
/// of all variables.
llvm::Error
forEachPoint(const ScanTree &Tree, llvm::ArrayRef<BigInt> Parameters,
             Allowance &Work,
             llvm::function_ref<void(unsigned, llvm::ArrayRef<BigInt>)> Visit);

} // namespace isochron

#endif
