#include "isochron/Model/Instances.h"
#include "isochron/Model/Schedule.h"

using namespace isochron;

isl::aff isochron::iteratorOf(const Statement &S, unsigned Level) {
  return AffineForm::iterator(Level, S.depth()).on(S);
}

Statement isochron::reindex(Statement S, const std::string &Name,
                            const isl::set &Domain,
                            const isl::multi_aff &Original) {
  isl::id Id = isl::id::alloc(S.Domain.ctx(), Name, nullptr);
  isl::multi_aff Back = isl::manage(isl_multi_aff_set_tuple_id(
                                        Original.copy(), isl_dim_in, Id.copy()))
                            .set_range_tuple(S.Name);
  S.Name = Name;
  S.Domain = Domain.set_tuple_id(Id);
  for (Access &A : S.Accesses) {
    A.Relation = A.Relation.preimage_domain(Back).intersect_domain(S.Domain);
    for (isl::pw_aff &Subscript : A.Subscripts)
      Subscript = Subscript.pullback(Back);
  }
  for (isl::pw_aff &Index : S.Indices)
    Index = Index.pullback(Back);
  return S;
}

Statement isochron::restrictTo(const Statement &S, const std::string &Name,
                               const isl::set &Part) {
  return reindex(S, Name, Part,
                 isl::multi_aff::identity_on_domain(S.Domain.get_space()));
}

isl::set isochron::findSpans(const isl::set &Domain, unsigned Dim) {
  isl_set *Outer = isl_set_remove_divs(
      isl_set_project_out(Domain.copy(), isl_dim_set, Dim + 1,
                          isl_set_dim(Domain.get(), isl_dim_set) - Dim - 1));
  isl_map *Pairs = isl_map_from_domain_and_range(isl_set_copy(Outer), Outer);
  for (int I = 0; I < static_cast<int>(Dim); ++I)
    Pairs = isl_map_equate(Pairs, isl_dim_in, I, isl_dim_out, I);
  return isl::manage(
      isl_set_project_out(isl_map_deltas(Pairs), isl_dim_set, 0, Dim));
}

bool isochron::isDetermined(const isl::set &Set, unsigned Dim) {
  return isl::manage(isl_map_move_dims(isl_map_from_domain(Set.copy()),
                                       isl_dim_out, 0, isl_dim_in, Dim, 1))
      .is_single_valued()
      .is_true();
}

bool isochron::countsBlocks(const isl::set &Domain, unsigned Dim) {
  int Depth = isl_set_dim(Domain.get(), isl_dim_set);
  if (static_cast<int>(Dim) + 1 >= Depth || !isDetermined(Domain, Dim))
    return false;
  // A loop with one iteration, as on a diagonal, has no blocks.
  for (int Level = static_cast<int>(Dim); Level < Depth; ++Level)
    if (!findSpans(Domain, Level).dim_max_val(0).is_pos().is_true())
      return false;
  return true;
}

double isochron::guessInstances(const Statement &S) {
  constexpr long LongLoop = 1024;
  double Count = 1;
  for (unsigned Dim = 0; Dim < S.depth(); ++Dim) {
    isl::val Span = findSpans(S.Domain, Dim).dim_max_val(0);
    bool IsShort = Span.is_int().is_true() && Span.lt(LongLoop).is_true();
    Count *= static_cast<double>(IsShort ? Span.get_num_si() + 1 : LongLoop);
  }
  return Count;
}
