/// \file
/// Rewrites the instances of one statement when some of its loops are cut into
/// rows of a run-time length L.
#ifndef ISOCHRON_LIB_NONLINEAR_STRIPMINER_H
#define ISOCHRON_LIB_NONLINEAR_STRIPMINER_H

#include "Spans.h"

namespace isochron {

/// Each adds two parameters to a folded model.
constexpr unsigned MaxDividends = 3;

/// The parameters of a folded model, while it has room for every dividend.
struct FoldedSpace {
  FoldedModel &Result;
  unsigned Length = 0; ///< The position of L.
  /// The model's context, in which each remainder is below L.
  isl::set Context;
};

/// L * Rows + Rest, over the new iterators.
struct RowsAndRest {
  AffineForm Rows, Rest;
};

/// The quotient and the remainder of a form by a multiple of L.
struct RowAndColumn {
  isl::pw_aff Row, Column;
};

class StripMiner {
public:
  /// The iterator of loop D of \p Old becomes Starts[D] + L*u + v.
  StripMiner(const Statement &Old, std::map<unsigned, AffineForm> Starts,
             FoldedSpace &Space);

  /// With the new iterators and position, and a domain that is all of space.
  const Statement &frame() const { return New; }
  bool isAffected(const isl::pw_aff &F) const;
  /// \p F, which is not affected, on the new instances.
  isl::pw_aff keep(const isl::pw_aff &F) const;
  RowsAndRest split(const AffineForm &F) const;
  /// Divides \p F by \p Multiple times L. Nothing unless the quotient takes
  /// only a few values \p Where.
  std::optional<RowAndColumn> divide(const AffineForm &F, int64_t Multiple,
                                     const isl::set &Where) const;

  /// The whole rows of the domain, then the rest of it. Nothing if a cut loop
  /// has bounds that vary, or if there are too many dividends.
  std::optional<std::pair<isl::set, isl::set>> domain();

private:
  bool divideBound(RowsAndRest &Bound);
  bool restrict(const isl::aff &NonNegative, isl::set &Whole, isl::set &All);

  const Statement &Old;
  std::map<unsigned, AffineForm> Starts;
  FoldedSpace &Space;
  Statement New;
  /// New instances to old ones, but for the loops that are cut.
  isl::multi_aff Uncut;
  /// The context, with each v below L.
  isl::set InRows;
};

} // namespace isochron

#endif
