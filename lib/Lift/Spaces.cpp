#include "Spaces.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// A range of this many bits stands for any wider one, so that the guard for it
/// cannot itself overflow.
constexpr unsigned MaxRequiredBits = 56;

unsigned Spaces::parameter(const Monomial &Product) {
  auto *Known = find_if(
      Parameters, [&](const Parameter &P) { return P.Product == Product; });
  if (Known != Parameters.end())
    return Known - Parameters.begin();
  SmallVector<std::string> Factors;
  for (unsigned A : Product) {
    std::string Name = Nest.nameOf(Values.atom(A).Source);
    Factors.push_back(Name.empty() ? "p" : Name);
  }
  Parameters.push_back({Product, Names.claim(join(Factors, "_x_"))});
  return Parameters.size() - 1;
}

isl::id Spaces::parameterId(unsigned Index) const {
  return isl::id::alloc(Ctx, Parameters[Index].Name, nullptr);
}

static isl::val powerOfTwo(isl::ctx Ctx, unsigned Exponent) {
  return isl::val(Ctx, Exponent).pow2();
}

isl::set Spaces::parameterBounds() const {
  isl::space Space = isl::space::params_alloc(Ctx, Parameters.size());
  for (unsigned I = 0; I < Parameters.size(); ++I)
    Space = Space.set_dim_id(isl::dim::param, I, parameterId(I));
  isl::set Bounds = isl::set::universe(Space);
  for (auto [I, P] : enumerate(Parameters)) {
    unsigned Width =
        Values.atom(P.Product.front()).Source->getType()->getIntegerBitWidth();
    bool IsNarrow = P.Product.size() == 1 && Width <= ParameterBits;
    isl::val Limit = powerOfTwo(Ctx, IsNarrow ? Width - 1 : ParameterBits);
    bool IsFlag = IsNarrow && Width == 1;
    Bounds = Bounds.lower_bound_val(isl::dim::param, I,
                                    IsFlag ? isl::val::zero(Ctx) : Limit.neg());
    Bounds = Bounds.upper_bound_val(isl::dim::param, I,
                                    IsFlag ? Limit : Limit.sub(1));
  }
  return Bounds;
}

isl::pw_aff Spaces::atomFunction(const Atom &A, unsigned Depth) {
  isl::pw_aff First = function(A.First, Depth);
  isl::pw_aff Second = function(A.Second, Depth);
  switch (A.Kind) {
  case Atom::Floor:
    return First.div(Second).floor();
  case Atom::Quotient:
    return First.tdiv_q(Second);
  case Atom::Modulo:
    return First.mod(isl::val(Ctx, A.Second.constant()));
  case Atom::Remainder:
    return First.tdiv_r(Second);
  case Atom::Min:
    return First.min(Second);
  case Atom::Max:
    return First.max(Second);
  case Atom::Select: {
    isl::set Chosen = set(*A.Choice, Depth);
    return First.intersect_domain(Chosen).union_add(
        Second.subtract_domain(Chosen));
  }
  default:
    llvm_unreachable("not a piecewise affine atom");
  }
}

isl::pw_aff Spaces::function(const Polynomial &P, unsigned Depth) {
  isl::space Space(Ctx, 0, Depth);
  isl::aff Linear(isl::local_space(Space), isl::val(Ctx, P.constant()));
  SmallVector<isl::pw_aff, 1> Pieces;
  for (const auto &[M, Scale] : P.terms()) {
    if (M.empty())
      continue;
    const Atom &A = Values.atom(M.front());
    isl::val Factor(Ctx, Scale);
    if (Values.isInvariant(M)) {
      isl::id Id = parameterId(parameter(M));
      Linear = isl::manage(isl_aff_align_params(
          Linear.release(), Space.params().add_param(Id).release()));
      int Position = isl_aff_find_dim_by_name(Linear.get(), isl_dim_param,
                                              isl_id_get_name(Id.get()));
      Linear = isl::manage(isl_aff_set_coefficient_val(
          Linear.release(), isl_dim_param, Position, Factor.release()));
    } else if (A.Kind == Atom::Iterator) {
      assert(A.Owner->getLoopDepth() <= Depth && "used outside its loop");
      Linear = isl::manage(isl_aff_set_coefficient_val(
          Linear.release(), isl_dim_in, A.Owner->getLoopDepth() - 1,
          Factor.release()));
    } else {
      Pieces.push_back(atomFunction(A, Depth).scale(Factor));
    }
  }
  isl::pw_aff Sum = Linear;
  for (const isl::pw_aff &Piece : Pieces)
    Sum = Sum.add(Piece).coalesce();
  return Sum;
}

isl::set Spaces::set(const Condition &C, unsigned Depth) {
  if (C.Kind == Condition::And)
    return set(*C.Left, Depth).intersect(set(*C.Right, Depth));
  if (C.Kind == Condition::Or)
    return set(*C.Left, Depth).unite(set(*C.Right, Depth)).coalesce();
  isl_pw_aff *Tested = function(C.Tested, Depth).release();
  return isl::manage(
      C.Kind == Condition::NonNegative ? isl_pw_aff_nonneg_set(Tested)
      : C.Kind == Condition::Zero      ? isl_pw_aff_zero_set(Tested)
                                       : isl_pw_aff_non_zero_set(Tested));
}

isl::map Spaces::relation(ArrayRef<Polynomial> Parts, const BasicBlock *BB) {
  isl::map Relation = isl::map::from_domain(domain(BB));
  for (const Polynomial &Part : Parts)
    Relation = Relation.flat_range_product(
        isl::map::from_pw_aff(function(Part, depth(BB))));
  return Relation;
}

void Spaces::exclude(const isl::set &Instances) {
  isl::set Wrong = Instances.params();
  if (!Wrong.intersect(parameterBounds()).is_empty().is_true())
    Exclusions.push_back(Wrong.coalesce());
}

void Spaces::require(const Requirements &Needs, const BasicBlock *User) {
  for (const Requirement &R : Needs) {
    const BasicBlock *BB = R.Place ? Nest.Order[*R.Place] : User;
    if (!Required.emplace(R, BB).second)
      continue;
    if (!Values.isAffine(R.Value)) {
      Nonlinear.emplace_back(R, BB);
      continue;
    }
    isl::pw_aff Value = function(R.Value, depth(BB));
    int64_t Limit = int64_t(1)
                    << (std::min(R.Bits, MaxRequiredBits) - R.IsSigned);
    exclude(domain(BB).intersect(Value.ge_set(function(Limit, depth(BB)))));
    exclude(domain(BB).intersect(
        Value.lt_set(function(R.IsSigned ? -Limit : 0, depth(BB)))));
  }
}
