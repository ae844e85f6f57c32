/// \file
/// Sums out one variable at a time. Where x runs from L to U, and n = U - L +
/// 1, Newton's series gives
///
///   sum of f(x) = sum over k of (k-th forward difference of f at L) C(n, k+1).
///
/// The set is first split by which bounds are the tightest, and by the residues
/// of the other variables until those bounds need no rounding.
#include "isochron/Algebra/PointCount.h"
#include "isochron/Isl/Constraints.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "isl/constraint.h"
#include "isl/polynomial.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long CountOperations = 5'000'000;
constexpr long LongestPeriod = 256;

using Polynomial = PointCount::Polynomial;

Polynomial own(isl_qpolynomial *P) { return {P, isl_qpolynomial_free}; }
isl_qpolynomial *copy(const Polynomial &P) {
  return isl_qpolynomial_copy(P.get());
}
Polynomial fromAff(isl::aff Aff) {
  return own(isl_qpolynomial_from_aff(Aff.release()));
}
Polynomial plus(const Polynomial &A, const Polynomial &B) {
  return own(isl_qpolynomial_add(copy(A), copy(B)));
}
Polynomial minus(const Polynomial &A, const Polynomial &B) {
  return own(isl_qpolynomial_sub(copy(A), copy(B)));
}
Polynomial times(const Polynomial &A, const Polynomial &B) {
  return own(isl_qpolynomial_mul(copy(A), copy(B)));
}
Polynomial substitute(const Polynomial &P, unsigned Dim, const isl::aff &By) {
  Polynomial Value = fromAff(By);
  isl_qpolynomial *Raw = Value.get();
  if (!Raw)
    return Value;
  return own(isl_qpolynomial_substitute(copy(P), isl_dim_in, Dim, 1, &Raw));
}

isl::aff variable(const isl::space &Space, unsigned Dim) {
  return isl::manage(isl_aff_var_on_domain(
      isl_local_space_from_space(Space.copy()), isl_dim_set, Dim));
}

Polynomial sumOver(Polynomial Term, unsigned Dim, const isl::aff &Lower,
                   const isl::aff &Upper, const isl::space &Space) {
  isl::aff Length = Upper.sub(Lower).add_constant(1);
  isl::aff Next = variable(Space, Dim).add_constant(1);
  Polynomial Sum = own(isl_qpolynomial_zero_on_domain(Space.copy()));
  Polynomial Binomial = fromAff(Length);
  for (long K = 1; isl_qpolynomial_is_zero(Term.get()) == isl_bool_false; ++K) {
    Sum = plus(Sum, times(substitute(Term, Dim, Lower), Binomial));
    Term = minus(substitute(Term, Dim, Next), Term);
    Binomial =
        times(Binomial, fromAff(Length.add_constant(-K).scale_down(K + 1)));
  }
  return Sum;
}

/// A weight to sum over a polyhedron whose first dimensions stand for the
/// parameters, which are Original of them.
struct Summand {
  isl::basic_set Points;
  Polynomial Weight;
  isl::multi_aff Original;
  /// The inverse of Original.
  std::vector<isl::aff> Current;
};

class Counter {
public:
  Counter(const isl::space &Parameters, const Budget &Work)
      : Parameters(Parameters),
        NumParameters(isl_space_dim(Parameters.get(), isl_dim_param)),
        Work(Work),
        Total(isl_pw_qpolynomial_zero(isl_space_add_dims(
            isl_space_from_domain(Parameters.copy()), isl_dim_out, 1))) {}
  Counter(const Counter &) = delete;
  ~Counter() { isl_pw_qpolynomial_free(Total); }

  void add(isl::basic_set Set) {
    isl::basic_set Points = isl::manage(isl_basic_set_move_dims(
        isl_basic_set_flatten(isl_basic_set_lift(Set.release())), isl_dim_set,
        0, isl_dim_param, 0, NumParameters));
    if (Points.is_null())
      return;
    isl::space Space = Points.get_space();
    Summand S{Points, own(isl_qpolynomial_one_on_domain(Space.copy())),
              isl::multi_aff::identity_on_domain(Space)};
    for (int Dim = 0; Dim < NumParameters; ++Dim)
      S.Current.push_back(variable(Space, Dim));
    sum(S, Points.tuple_dim().release() - 1);
  }

  std::vector<PointCount::Piece> pieces() const {
    std::vector<PointCount::Piece> All;
    isl_pw_qpolynomial_foreach_piece(
        Total,
        [](isl_set *Where, isl_qpolynomial *Value, void *Into) {
          static_cast<decltype(All) *>(Into)->push_back(
              {isl::manage(Where), own(Value)});
          return isl_stat_ok;
        },
        &All);
    return All;
  }

  const char *Obstacle = nullptr;

private:
  /// Sums over the dimensions from \p Dim down to the parameters.
  void sum(Summand S, int Dim) {
    S.Points =
        isl::manage(isl_basic_set_remove_redundancies(S.Points.release()));
    if (Obstacle || Work.failed() || !S.Points.is_empty().is_false())
      return;
    if (Dim < NumParameters)
      return finish(S);

    auto [Lower, Upper] = boundsOn(S.Points, Dim);
    if (Work.failed())
      return;
    if (Lower.empty() || Upper.empty()) {
      Obstacle = "the set is unbounded";
      return;
    }
    for (const isl::aff &Bound : concat<isl::aff>(Lower, Upper))
      for (int Other = 0; Other < Dim; ++Other)
        if (long Period = denominatorOf(Bound, Other); Period > 1)
          return splitByResidue(S, Dim, Other, Period);
    splitByBounds(S, Dim, Lower, Upper);
  }

  static long denominatorOf(const isl::aff &Bound, int Dim) {
    return isl::manage(
               isl_aff_get_coefficient_val(Bound.get(), isl_dim_in, Dim))
        .get_den_si();
  }

  /// Replaces dimension \p Other by Period * Other + r, for each residue r.
  void splitByResidue(const Summand &S, int Dim, int Other, long Period) {
    if (Period > LongestPeriod)
      Obstacle = "the count has too long a period";
    isl::space Space = S.Points.get_space();
    for (long Residue = 0; Residue < Period && !Obstacle; ++Residue) {
      isl::aff Old = variable(Space, Other).scale(Period).add_constant(Residue);
      isl::multi_aff Change =
          isl::multi_aff::identity_on_domain(Space).set_at(Other, Old);
      Summand Part{isl::manage(isl_basic_set_preimage_multi_aff(S.Points.copy(),
                                                                Change.copy())),
                   substitute(S.Weight, Other, Old),
                   S.Original.pullback(Change), S.Current};
      if (Other < NumParameters)
        Part.Current[Other] =
            S.Current[Other].add_constant(-Residue).scale_down(Period);
      sum(std::move(Part), Dim);
    }
  }

  void splitByBounds(const Summand &S, int Dim, MutableArrayRef<isl::aff> Lower,
                     MutableArrayRef<isl::aff> Upper) {
    for (isl::aff &Bound : Lower)
      Bound = Bound.ceil();
    for (isl::aff &Bound : Upper)
      Bound = Bound.floor();
    isl::basic_set Rest =
        isl::manage(isl_basic_set_drop_constraints_involving_dims(
            S.Points.copy(), isl_dim_set, Dim, 1));
    for (auto [First, From] : enumerate(Lower))
      for (auto [Last, To] : enumerate(Upper)) {
        Summand Part = S;
        Part.Points = Rest;
        auto Order = [&](const isl::aff &Small, const isl::aff &Large,
                         bool Strictly) {
          Part.Points = Part.Points.intersect(isl::manage(isl_aff_le_basic_set(
              Small.add_constant(Strictly).release(), Large.copy())));
        };
        Order(From, To, false);
        for (auto [Position, Other] : enumerate(Lower))
          Order(Other, From, Position < First);
        for (auto [Position, Other] : enumerate(Upper))
          Order(To, Other, Position < Last);
        if (!Part.Points.is_empty().is_false())
          continue;
        Part.Weight = sumOver(S.Weight, Dim, From, To, Rest.get_space());
        sum(std::move(Part), Dim - 1);
      }
  }

  /// Adds a summand that depends on the parameters alone to the total.
  void finish(const Summand &S) {
    Polynomial Value = S.Weight;
    for (auto [Dim, Current] : enumerate(S.Current))
      Value = substitute(Value, Dim, Current);
    isl::set Where = S.Points.apply(
        isl::manage(isl_basic_map_from_multi_aff(S.Original.copy())));
    int Summed = Where.tuple_dim().release() - NumParameters;
    Where = Where.project_out(isl::dim::set, NumParameters, Summed);
    isl_pw_qpolynomial *Part = isl_pw_qpolynomial_move_dims(
        isl_pw_qpolynomial_alloc(
            Where.release(), isl_qpolynomial_drop_dims(copy(Value), isl_dim_in,
                                                       NumParameters, Summed)),
        isl_dim_param, 0, isl_dim_in, 0, NumParameters);
    Total = isl_pw_qpolynomial_add(
        Total, isl_pw_qpolynomial_project_domain_on_params(Part));
  }

  isl::space Parameters;
  int NumParameters;
  const Budget &Work;
  isl_pw_qpolynomial *Total;
};

/// Merges each piece into one whose polynomial gives the same values there.
void mergePieces(std::vector<PointCount::Piece> &Pieces) {
  for (size_t Small = Pieces.size(); Small-- > 0;)
    for (PointCount::Piece &Large : Pieces) {
      const PointCount::Piece &P = Pieces[Small];
      if (&Large == &P)
        continue;
      Polynomial Gap = own(isl_qpolynomial_gist_params(
          copy(minus(Large.Value, P.Value)), P.Where.copy()));
      if (isl_qpolynomial_is_zero(Gap.get()) != isl_bool_true)
        continue;
      Large.Where = Large.Where.unite(P.Where).coalesce();
      Pieces.erase(Pieces.begin() + Small);
      break;
    }
}

/// What isl's \p Text has between its braces.
std::string takeBody(char *Text) {
  std::string Body = StringRef(Text).split('{').second.trim(" :}").str();
  free(Text);
  return Body;
}

} // namespace

Expected<PointCount> PointCount::of(const isl::set &Set) {
  if (Set.is_null())
    return refuse("the set to count could not be built");
  isl::space Parameters = Set.get_space().params();
  Budget Work(Set.ctx(), CountOperations);
  Counter Points(Parameters, Work);
  isl::set Disjoint = isl::manage(
      isl_set_make_disjoint(isl_set_compute_divs(Set.coalesce().release())));
  isl::basic_set_list Parts = Disjoint.get_basic_set_list();
  for (int Which = 0; Which < Parts.size().release(); ++Which)
    Points.add(Parts.at(Which));
  std::vector<Piece> Pieces = Points.pieces();
  mergePieces(Pieces);
  if (Error E = Work.check("counting"))
    return E;
  if (Points.Obstacle)
    return refuse(Points.Obstacle);
  return PointCount(Parameters, std::move(Pieces));
}

isl::val PointCount::at(ArrayRef<int64_t> Parameters) const {
  isl_point *Raw = isl_point_zero(Space.copy());
  for (auto [Dim, Value] : enumerate(Parameters))
    Raw = isl_point_set_coordinate_val(Raw, isl_dim_param, int(Dim),
                                       isl::val(Space.ctx(), Value).release());
  isl::point Point = isl::manage(Raw);
  for (const Piece &P : Pieces)
    if (isl::set(Point).is_subset(P.Where).is_true())
      return isl::manage(isl_qpolynomial_eval(copy(P.Value), Point.copy()));
  return isl::val::zero(Space.ctx());
}

std::string PointCount::format(const isl::set &Context) const {
  std::vector<std::string> Cases;
  for (const Piece &P : Pieces) {
    if (P.Where.is_disjoint(Context).is_true())
      continue;
    isl_printer *Printer = isl_printer_print_qpolynomial(
        isl_printer_to_str(Space.ctx().get()), P.Value.get());
    std::string Value = takeBody(isl_printer_get_str(Printer));
    isl_printer_free(Printer);
    if (StringRef(Value).starts_with("(") && StringRef(Value).ends_with(")"))
      Value = Value.substr(1, Value.size() - 2);
    // The residue classes of a piece often add up to a plain range.
    isl::set Plain = P.Where.remove_divs().coalesce();
    if (!Plain.is_subset(P.Where).is_true())
      Plain = P.Where;
    std::string Where = takeBody(isl_set_to_str(Plain.gist(Context).get()));
    Cases.push_back(Where.empty() ? Value : Value + " if " + Where);
  }
  return Cases.empty() ? "0" : join(Cases, "; ");
}
