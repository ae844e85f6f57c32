/// \file
/// Finds the run-time lags and strides by which loops are worth folding.
#ifndef ISOCHRON_LIB_NONLINEAR_SPANS_H
#define ISOCHRON_LIB_NONLINEAR_SPANS_H

#include "isochron/Model/Forms.h"
#include "isochron/Nonlinear/Folding.h"

namespace isochron {

AffineForm parameterForm(unsigned Position);
/// \p F without its iterators.
inline AffineForm invariantPart(const AffineForm &F) {
  return {{}, F.Parameters, F.Constant};
}

/// A loop that reads a cell of Array a number of iterations after writing it.
struct Lag {
  unsigned Array = 0, Dimension = 0;
  /// Of the parameters, and not constant.
  AffineForm Length;
};

/// The shortest lag of \p M that some parameters make real.
std::optional<Lag> findLag(const Model &M);

/// Whether a loop accesses one cell of a written array twice in an iteration.
/// Otherwise LLVM's vectoriser can test a lag at run time, by subtracting
/// pointers; if so, it tests ranges, which a lag makes overlap.
bool repeatsAnAccess(const Model &M);

/// The part of the address of \p A, in elements, that has constant strides.
std::optional<AffineForm> columnOf(const Access &A, const StridedArray &Shape);
/// The GCD of the steps that iterators make in those parts.
int64_t findStep(const Model &M, const StridedArray &Shape);

/// Whether the nest adds up shifted copies of something, as overlap-add does.
/// Rows of a matrix have the same subscripts but do not overlap, and they are
/// too common for each to get a version.
bool isLikelyToOverlap(const Model &M, const StridedArray &Shape);

} // namespace isochron

#endif
