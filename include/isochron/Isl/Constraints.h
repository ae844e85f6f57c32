/// \file
/// Reads the constraints of polyhedra.
#ifndef ISOCHRON_ISL_CONSTRAINTS_H
#define ISOCHRON_ISL_CONSTRAINTS_H

#include "isl/isl-noexceptions.h"
#include <vector>

namespace isochron {

/// None if \p Set is null.
std::vector<isl::constraint> constraintsOf(const isl::basic_set &Set);

inline bool involves(const isl::constraint &C, unsigned Dim) {
  return isl_constraint_involves_dims(C.get(), isl_dim_set, Dim, 1) ==
         isl_bool_true;
}

inline bool isEquality(const isl::constraint &C) {
  return isl_constraint_is_equality(C.get()) == isl_bool_true;
}

/// Rational functions of the other dimensions. An equality gives one of each.
struct DimensionBounds {
  std::vector<isl::aff> Lower, Upper;
};

DimensionBounds boundsOn(const isl::basic_set &Set, unsigned Dim);

/// One polyhedron around \p Set, without divisions.
isl::basic_set plainHull(const isl::set &Set);

/// The same, less the constraints whose constants reach \p Limit.
isl::set smallHull(const isl::set &Set, long Limit);

} // namespace isochron

#endif
