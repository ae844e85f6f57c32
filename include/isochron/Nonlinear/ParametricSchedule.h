/// \file
/// Schedules and tiles that divide by parameters, for a model of one statement
/// whose domain and dependences are linear in its iterators.
#ifndef ISOCHRON_NONLINEAR_PARAMETRICSCHEDULE_H
#define ISOCHRON_NONLINEAR_PARAMETRICSCHEDULE_H

#include "isochron/Nonlinear/Elimination.h"
#include "isochron/Nonlinear/PolynomialModel.h"

namespace isochron {

/// Numerator / Denominator, rounded down. The denominator is positive, and free
/// of iterators.
struct FloorQuotient {
  ExactPolynomial Numerator, Denominator = 1;
};

/// Nothing in a case that has no one-dimensional schedule.
using ScheduleCase = Case<std::optional<FloorQuotient>>;

/// Finds the time whose slopes have the least sum of magnitudes, and checks it.
/// An instance does not wait for itself, so i -> i + n gets floor(i/n) for
/// n != 0, and 0 for n = 0.
llvm::Expected<std::vector<ScheduleCase>>
findParametricSchedule(const PolynomialModel &M, Allowance &Work);

/// Fails unless it can show that, in \p Context, no dependence raises
/// \p Row by less than \p Gap, which is 0 or 1.
llvm::Error checkRow(const PolynomialModel &M, const SignFormula &Context,
                     const FloorQuotient &Row, int Gap, Allowance &Work);

/// Returns loops over the values of \p Rows, around loops over the iterators.
/// The variables are numbered in that order, after the parameters.
llvm::Expected<ScanTree> scanByRows(const PolynomialModel &M,
                                    const SignFormula &Context,
                                    llvm::ArrayRef<FloorQuotient> Rows,
                                    Allowance &Work);

} // namespace isochron

#endif
