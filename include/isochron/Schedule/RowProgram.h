/// \file
/// Linear programs whose unknowns are the coefficients of one schedule row.
#ifndef ISOCHRON_SCHEDULE_ROWPROGRAM_H
#define ISOCHRON_SCHEDULE_ROWPROGRAM_H

#include "isochron/Dependence/DependenceCone.h"
#include "isochron/Solver/LinearProgram.h"

namespace isochron {

class RowProgram : public LinearProgram {
public:
  /// The unknown counterpart of an AffineForm.
  struct Form {
    llvm::SmallVector<LinearExpr, 0> Iterators, Parameters;
    LinearExpr Constant;
  };

  /// Coefficients take either sign. Only the parameters that bound one of
  /// \p Cones get one. \p Sizes are those with which the cones were made.
  RowProgram(const Model &M, llvm::ArrayRef<unsigned> Statements,
             llvm::ArrayRef<DependenceCone> Cones,
             llvm::ArrayRef<int64_t> Sizes);

  /// Without parameters or negative coefficients, so that each coefficient is
  /// one variable.
  static RowProgram withNonNegativeSlopes(const Model &M,
                                          llvm::ArrayRef<unsigned> Statements);

  /// With one coefficient per depth for all statements, and no shifts.
  static RowProgram withSharedSlopes(const Model &M,
                                     llvm::ArrayRef<unsigned> Statements);

  llvm::ArrayRef<LinearExpr> sharedSlopes() const { return Shared; }
  const Form &form(unsigned Statement) const { return Forms.at(Statement); }

  /// The row at a generator of the domain of \p Statement.
  LinearExpr valueAt(unsigned Statement, llvm::ArrayRef<int64_t> G) const;

  /// Sink minus source at the generator \p G of \p Cone.
  LinearExpr distanceAt(const DependenceCone &Cone,
                        llvm::ArrayRef<int64_t> G) const;

  /// Requires a distance of at least \p Least for every pair of \p Cone.
  void requireDistance(const DependenceCone &Cone, const LinearExpr &Least);

  /// The sums of the magnitudes of each kind of coefficient.
  LinearExpr iteratorNorm() const;
  LinearExpr reversalNorm() const; ///< Of the negative iterator coefficients.
  LinearExpr parameterNorm() const;
  LinearExpr constantNorm() const;

  /// The row of \p S, scaled to integers.
  Row extract(const Solution &S) const;

private:
  RowProgram() = default;

  std::vector<LinearExpr> Shared;
  std::map<unsigned, Form> Forms;
  IntVector Sizes;
};

} // namespace isochron

#endif
