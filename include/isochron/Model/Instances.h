/// \file
/// Renumbers and measures the instances of a statement.
#ifndef ISOCHRON_MODEL_INSTANCES_H
#define ISOCHRON_MODEL_INSTANCES_H

#include "isochron/Model/Model.h"

namespace isochron {

isl::aff iteratorOf(const Statement &S, unsigned Level);

/// A statement called \p Name, each of whose instances in \p Domain does what
/// \p Original of it does in \p S. Iterators and Position are left as they are.
Statement reindex(Statement S, const std::string &Name, const isl::set &Domain,
                  const isl::multi_aff &Original);

/// The instances of \p S in \p Part, as a statement called \p Name.
Statement restrictTo(const Statement &S, const std::string &Name,
                     const isl::set &Part);

/// The differences between two values of iterator \p Dim within one run of its
/// loop, a set of one dimension.
isl::set findSpans(const isl::set &Domain, unsigned Dim);

/// Whether the other coordinates of a point of \p Set tell its coordinate \p
/// Dim.
bool isDetermined(const isl::set &Set, unsigned Dim);

/// Whether loop \p Dim only counts blocks of the iterations of an inner loop.
bool countsBlocks(const isl::set &Domain, unsigned Dim);

/// How many instances \p S has if its loops of unknown length are long.
double guessInstances(const Statement &S);

} // namespace isochron

#endif
