/// \file
/// Solves x * A(p) = b(p) in integers, for every value of one parameter p, and
/// so finds which instances of two accesses touch the same cell.
#ifndef ISOCHRON_NONLINEAR_DIOPHANTINE_H
#define ISOCHRON_NONLINEAR_DIOPHANTINE_H

#include "isochron/Algebra/QuasiPolynomial.h"
#include "isochron/Nonlinear/PolynomialModel.h"

namespace isochron {

/// Point plus the integer combinations of Basis, which is in echelon form.
struct Lattice {
  using Vector = std::vector<RationalPolynomial>;
  Vector Point;
  std::vector<Vector> Basis;
};

/// Each lattice is missing if there is no solution.
struct ParametricSolutions {
  /// By p modulo the number of entries.
  std::vector<std::optional<Lattice>> Classes;
  /// The values of p at which the entry of their class does not hold.
  std::map<int64_t, std::optional<Lattice>> Exceptions;

  const std::optional<Lattice> &at(int64_t P) const;
};

/// \p A has one row per unknown, and one column per entry of \p B.
///
/// 4i + 2j - p*k = 1 has no solution for even p, and a plane of them for odd p.
llvm::Expected<ParametricSolutions>
solveDiophantine(const QuasiMatrix &A, llvm::ArrayRef<QuasiPolynomial> B);

constexpr unsigned MaxUnknowns = 16;

/// The instances of two accesses, one of them a write, that touch one cell if
/// both lie in their domains.
struct Conflict {
  const PolynomialModel::Statement *First = nullptr, *Second = nullptr;
  const PolynomialModel::Image *FirstAccess = nullptr, *SecondAccess = nullptr;
  /// The parameter that is p; missing if the subscripts are affine.
  std::optional<unsigned> Parameter;
  /// The other parameters of the subscripts. The unknowns are these, then the
  /// iterators of First, then those of Second.
  std::vector<unsigned> Others;
  ParametricSolutions Instances;
};

/// Fails if a subscript multiplies two iterators, or if a pair of accesses is
/// not affine in more than one parameter.
llvm::Expected<std::vector<Conflict>> findConflicts(const PolynomialModel &M);

} // namespace isochron

#endif
