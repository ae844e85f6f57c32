#include "StripMiner.h"
#include "isochron/Isl/Constraints.h"
#include "isochron/Model/Cells.h"
#include "isochron/Solver/Vector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "isl/constraint.h"
#include <numeric>

using namespace isochron;
using namespace llvm;

/// The magnitude of a quotient that is spelt out as pieces.
constexpr int64_t MaxCarry = 2;

static isl::set whereNonNegative(const isl::pw_aff &F) {
  return isl::manage(isl_pw_aff_nonneg_set(F.copy()));
}

StripMiner::StripMiner(const Statement &Old,
                       std::map<unsigned, AffineForm> Cuts, FoldedSpace &Space)
    : Old(Old), Starts(std::move(Cuts)), Space(Space), New{Old.Name} {
  isl::space Parameters = Space.Context.get_space();
  New.Domain = isl::set::universe(Parameters.add_named_tuple(
      Old.Domain.get_tuple_id(), Old.depth() + Starts.size()));
  New.Line = Old.Line;
  InRows = New.Domain.intersect_params(Space.Context);
  Uncut = isl::manage(isl_multi_aff_zero(isl_space_map_from_domain_and_range(
      New.Domain.get_space().release(),
      Parameters.add_named_tuple(Old.Domain.get_tuple_id(), Old.depth())
          .release())));
  for (auto [Dim, Name] : enumerate(Old.Iterators)) {
    New.Position.push_back(Old.Position[Dim]);
    if (Starts.count(Dim)) {
      New.Iterators.push_back(Name + "_row");
      New.Position.push_back(0);
    }
    isl::aff Own = AffineForm::iterator(New.depth(), New.depth() + 1).on(New);
    New.Iterators.push_back(Name);
    if (Starts.count(Dim))
      InRows = InRows.intersect(whereNonNegative(Own))
                   .intersect(Own.lt_set(parameterForm(Space.Length).on(New)));
    else
      Uncut = Uncut.set_at(static_cast<int>(Dim), Own);
  }
  New.Position.push_back(Old.Position.back());
}

bool StripMiner::isAffected(const isl::pw_aff &F) const {
  return any_of(make_first_range(Starts), [&](unsigned Dim) {
    return isl_pw_aff_involves_dims(F.get(), isl_dim_in, Dim, 1) !=
           isl_bool_false;
  });
}

isl::pw_aff StripMiner::keep(const isl::pw_aff &F) const {
  return isl::manage(isl_pw_aff_align_params(
      F.pullback(Uncut).release(), Space.Context.get_space().release()));
}

RowsAndRest StripMiner::split(const AffineForm &F) const {
  RowsAndRest Parts{{}, invariantPart(F)};
  Parts.Rest.Parameters.resize(Space.Length + 1);
  for (auto [Dim, Scale] : enumerate(F.Iterators)) {
    if (auto Cut = Starts.find(Dim); Cut != Starts.end()) {
      Parts.Rest = addMultiple(Parts.Rest, Cut->second, Scale);
      Parts.Rows.Iterators.push_back(Scale);
      Parts.Rest.Iterators.push_back(0);
    }
    Parts.Rows.Iterators.push_back(0);
    Parts.Rest.Iterators.push_back(Scale);
  }
  if (const std::optional<AffineForm> &Lag = Space.Result.Lag) {
    size_t Pivot = max_element(Lag->Parameters) - Lag->Parameters.begin();
    Parts.Rows.Constant = Parts.Rest.Parameters[Pivot] / Lag->Parameters[Pivot];
    Parts.Rest = addMultiple(Parts.Rest, *Lag, -Parts.Rows.Constant);
  }
  return Parts;
}

std::optional<RowAndColumn> StripMiner::divide(const AffineForm &F,
                                               int64_t Multiple,
                                               const isl::set &Where) const {
  AffineForm Width;
  Width = addMultiple(Width, parameterForm(Space.Length), Multiple);
  isl::set Left = Where.intersect(InRows), All = Left;
  std::optional<RowAndColumn> Pieces;
  for (int64_t Row : seq_inclusive(-MaxCarry, MaxCarry)) {
    AffineForm Rest = F;
    Rest = addMultiple(Rest, Width, -Row);
    RowAndColumn Own{AffineForm{{}, {}, Row}.on(New), Rest.on(New)};
    isl::set Applies = whereNonNegative(Own.Column)
                           .intersect(Own.Column.lt_set(Width.on(New)));
    if (All.is_subset(Applies).is_true())
      return Own;
    if (All.is_disjoint(Applies).is_true())
      continue;
    Left = Left.subtract(Applies);
    Applies = Applies.gist(All);
    Own = {Own.Row.intersect_domain(Applies),
           Own.Column.intersect_domain(Applies)};
    Pieces = Pieces ? RowAndColumn{Pieces->Row.union_add(Own.Row),
                                   Pieces->Column.union_add(Own.Column)}
                    : Own;
  }
  return Left.is_empty().is_true() ? Pieces : std::nullopt;
}

/// Replaces the invariant part of \p Bound by a quotient and a remainder.
bool StripMiner::divideBound(RowsAndRest &Bound) {
  // A bound from above becomes a number of iterations.
  bool IsUpper = std::accumulate(Bound.Rows.Iterators.begin(),
                                 Bound.Rows.Iterators.end(), int64_t(0)) < 0;
  int64_t Sign = IsUpper ? 1 : -1;
  AffineForm Dividend{{}, {}, IsUpper};
  Dividend = addMultiple(Dividend, invariantPart(Bound.Rest), Sign);
  if (isZero(Dividend.Parameters) &&
      std::abs(Dividend.Constant) <= Space.Result.LeastLength)
    return true;
  std::vector<AffineForm> &Known = Space.Result.Dividends;
  unsigned Number = find_if(Known,
                            [&](const AffineForm &Other) {
                              return Other.Parameters == Dividend.Parameters &&
                                     Other.Constant == Dividend.Constant;
                            }) -
                    Known.begin();
  if (Number == MaxDividends)
    return false;
  if (Number == Known.size())
    Known.push_back(Dividend);
  Bound.Rest = addMultiple(Bound.Rest, Dividend, -Sign);
  Bound.Rows = addMultiple(Bound.Rows,
                           parameterForm(Space.Length + 2 * Number + 1), Sign);
  Bound.Rest = addMultiple(Bound.Rest,
                           parameterForm(Space.Length + 2 * Number + 2), Sign);
  return true;
}

/// Narrows \p All to where a function of the old instances is not negative, and
/// \p Whole to the rows throughout which it is not.
bool StripMiner::restrict(const isl::aff &NonNegative, isl::set &Whole,
                          isl::set &All) {
  if (!isAffected(NonNegative)) {
    isl::set Holds = whereNonNegative(keep(NonNegative));
    Whole = Whole.intersect(Holds);
    All = All.intersect(Holds);
    return true;
  }
  std::optional<AffineForm> Form = asAffineForm(NonNegative);
  if (!Form)
    return false;
  RowsAndRest Bound = split(*Form);
  std::optional<RowAndColumn> Carry =
      divideBound(Bound) ? divide(Bound.Rest, 1, InRows) : std::nullopt;
  if (!Carry)
    return false;
  isl::aff Rows = Bound.Rows.on(New);
  All = All.intersect(whereNonNegative(Carry->Row.add(Rows)));
  Carry->Row.foreach_piece([&](const isl::set &, const isl::aff &Piece) {
    Whole = Whole.intersect(whereNonNegative(Rows.add(Piece)));
    return isl::stat::ok();
  });
  return true;
}

std::optional<std::pair<isl::set, isl::set>> StripMiner::domain() {
  isl::set Main = isl::set::empty(InRows.get_space()), Everything = Main;
  bool Fits = true;
  isl::set Known = isl::manage(isl_set_compute_divs(Old.Domain.copy()));
  Known.foreach_basic_set([&](const isl::basic_set &Piece) {
    isl::set Whole = InRows, All = InRows;
    Fits = Fits && all_of(constraintsOf(Piece), [&](const isl::constraint &C) {
             isl::aff Tested = isl::manage(isl_constraint_get_aff(C.get()));
             return restrict(Tested, Whole, All) &&
                    (!isEquality(C) || restrict(Tested.neg(), Whole, All));
           });
    Main = Main.unite(Whole);
    Everything = Everything.unite(All);
    return isl::stat::ok();
  });
  if (!Fits)
    return std::nullopt;
  auto Tidy = [&](const isl::set &Part) {
    return Part.detect_equalities().coalesce().gist_params(Space.Context);
  };
  return std::pair(Tidy(Main), Tidy(Everything.subtract(Main)));
}
