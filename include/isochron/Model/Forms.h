/// \file
/// Arithmetic on affine forms.
#ifndef ISOCHRON_MODEL_FORMS_H
#define ISOCHRON_MODEL_FORMS_H

#include "isochron/Model/Schedule.h"
#include "llvm/ADT/STLExtras.h"

namespace isochron {

/// \p F, if it has one piece, no division, and whole coefficients below \p
/// Limit.
std::optional<AffineForm> asAffineForm(const isl::pw_aff &F,
                                       long Limit = 1 << 24);

/// \p Sum + \p Factor * \p Other.
inline AffineForm addMultiple(AffineForm Sum, const AffineForm &Other,
                              int64_t Factor) {
  auto Add = [&](auto &Into, const auto &From) {
    Into.resize(std::max(Into.size(), From.size()));
    for (auto [Total, Term] : llvm::zip(Into, From))
      Total += Factor * Term;
  };
  Add(Sum.Iterators, Other.Iterators);
  Add(Sum.Parameters, Other.Parameters);
  Sum.Constant += Factor * Other.Constant;
  return Sum;
}

/// One bit per iterator with a coefficient.
inline uint32_t iteratorsOf(const AffineForm &Form) {
  uint32_t Used = 0;
  for (auto [Dim, Coefficient] : llvm::enumerate(Form.Iterators))
    Used |= uint32_t(Coefficient != 0) << Dim;
  return Used;
}

} // namespace isochron

#endif
