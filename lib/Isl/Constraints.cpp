#include "isochron/Isl/Constraints.h"

using namespace isochron;

std::vector<isl::constraint>
isochron::constraintsOf(const isl::basic_set &Set) {
  std::vector<isl::constraint> All;
  isl_constraint_list *List = isl_basic_set_get_constraint_list(Set.get());
  for (int Which = 0; Which < isl_constraint_list_size(List); ++Which)
    All.push_back(isl::manage(isl_constraint_list_get_at(List, Which)));
  isl_constraint_list_free(List);
  return All;
}

DimensionBounds isochron::boundsOn(const isl::basic_set &Set, unsigned Dim) {
  DimensionBounds Bounds;
  for (const isl::constraint &C : constraintsOf(Set)) {
    if (!involves(C, Dim))
      continue;
    isl::aff Bound = isl::manage(
        isl_constraint_get_bound(C.get(), isl_dim_set, static_cast<int>(Dim)));
    bool IsLower = isl_constraint_is_lower_bound(C.get(), isl_dim_set, Dim) ==
                   isl_bool_true;
    if (isEquality(C) || IsLower)
      Bounds.Lower.push_back(Bound);
    if (isEquality(C) || !IsLower)
      Bounds.Upper.push_back(Bound);
  }
  return Bounds;
}

isl::basic_set isochron::plainHull(const isl::set &Set) {
  return isl::manage(isl_set_simple_hull(isl_set_remove_divs(Set.copy())));
}

isl::set isochron::smallHull(const isl::set &Set, long Limit) {
  isl::set Hull = isl::set::universe(Set.get_space());
  for (const isl::constraint &C : constraintsOf(plainHull(Set)))
    if (isl::manage(isl_constraint_get_constant_val(C.get()))
            .abs()
            .lt(Limit)
            .is_true())
      Hull = Hull.add_constraint(C);
  return Hull;
}
