/// \file
/// Syntactic facts about subscripts, on which mapper and code generator agree.
#ifndef ISOCHRON_MODEL_CELLS_H
#define ISOCHRON_MODEL_CELLS_H

#include "isochron/Model/Schedule.h"

namespace isochron {

/// From each instance in \p Domain to its cell of the array called \p Name.
isl::map cellsAt(const isl::set &Domain, llvm::ArrayRef<isl::pw_aff> Subscripts,
                 const std::string &Name);

/// The first access of \p S that has the array and subscripts of access
/// \p Which. An access whose cell depends on data is like no other.
unsigned findSameCell(const Statement &S, unsigned Which);

/// Whether every instance of \p S touches the cell of access \p Which, through
/// that access or another.
bool isAlwaysTouched(const Statement &S, unsigned Which);

/// A dimension of \p Array whose subscript equals \p R in every access to it
/// by \p Statements. Each cell then belongs to a single value of the row.
std::optional<unsigned>
findDimensionFollowing(const Model &M, unsigned Array,
                       llvm::ArrayRef<unsigned> Statements, const Row &R);

/// One bit per iterator on which the value of \p Function depends.
uint32_t iteratorsOf(const isl::pw_aff &Function);

inline bool isPiecewise(const isl::pw_aff &Function) {
  return isl_pw_aff_n_piece(Function.get()) > 1;
}

/// The piece that uses the most iterators: of a clamp, the one that is not
/// clamped.
std::pair<isl::set, isl::aff> findMainPiece(const isl::pw_aff &Function);

/// The statements that access \p Array, ascending.
std::vector<unsigned> findUsers(const Model &M, unsigned Array);

} // namespace isochron

#endif
