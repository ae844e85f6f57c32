/// \file
/// Counts the integer points of parametric sets.
#ifndef ISOCHRON_ALGEBRA_POINTCOUNT_H
#define ISOCHRON_ALGEBRA_POINTCOUNT_H

#include "isochron/Isl/Context.h"
#include "llvm/ADT/ArrayRef.h"
#include "isl/polynomial_type.h"

namespace isochron {

/// An Ehrhart quasi-polynomial: one polynomial in the parameters for each
/// chamber and residue class. The points of 0 <= 2i <= N number 1 + N/2 for
/// even N and 1/2 + N/2 for odd N.
class PointCount {
public:
  /// Fails if \p Set is unbounded or the budget runs out.
  static llvm::Expected<PointCount> of(const isl::set &Set);

  /// The count for these values of the parameters.
  isl::val at(llvm::ArrayRef<int64_t> Parameters) const;

  /// "N^2 if N > 0", with a case for each piece; zero elsewhere. Conditions
  /// that
  /// \p Context implies are left out.
  std::string format(const isl::set &Context) const;

  using Polynomial = std::shared_ptr<isl_qpolynomial>;
  /// On Where, a set of parameter values, the count is Value.
  struct Piece {
    isl::set Where;
    Polynomial Value;
  };

private:
  PointCount(isl::space Space, std::vector<Piece> Pieces)
      : Space(std::move(Space)), Pieces(std::move(Pieces)) {}

  isl::space Space;
  std::vector<Piece> Pieces;
};

} // namespace isochron

#endif
