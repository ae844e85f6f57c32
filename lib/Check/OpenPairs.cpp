#include "OpenPairs.h"
#include "isochron/Check/Violation.h"
#include "isochron/Model/Printer.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"
#include "isl/constraint.h"

using namespace isochron;
using namespace llvm;

/// Adds \p Form, or its negation, over the dimensions \p Side to \p Sum.
static isl_constraint *addForm(isl_constraint *Sum, const AffineForm &Form,
                               isl_dim_type Side, bool Negate, isl_ctx *Ctx) {
  auto Add = [&](isl_val *Old, int64_t Value) {
    return (Negate ? isl_val_sub
                   : isl_val_add)(Old, isl_val_int_from_si(Ctx, Value));
  };
  auto AddAll = [&](isl_dim_type Type, ArrayRef<int64_t> Coefficients) {
    for (int Dim = 0; Dim < int(Coefficients.size()); ++Dim)
      if (Coefficients[Dim] != 0)
        Sum = isl_constraint_set_coefficient_val(
            Sum, Type, Dim,
            Add(isl_constraint_get_coefficient_val(Sum, Type, Dim),
                Coefficients[Dim]));
  };
  AddAll(Side, Form.Iterators);
  AddAll(isl_dim_param, Form.Parameters);
  return isl_constraint_set_constant_val(
      Sum, Add(isl_constraint_get_constant_val(Sum), Form.Constant));
}

/// Adds "sink - source + Slack >= 0" to \p Pairs, or, with \p Negate,
/// "source - sink + Slack >= 0".
static isl::map bound(const isl::map &Pairs, const AffineForm &Source,
                      const AffineForm &Sink, bool Negate, int64_t Slack) {
  if (Pairs.is_null())
    return Pairs;
  isl_ctx *Ctx = Pairs.ctx().get();
  isl_constraint *Bound = isl_constraint_set_constant_val(
      isl_constraint_alloc_inequality(
          isl_local_space_from_space(Pairs.get_space().release())),
      isl_val_int_from_si(Ctx, Slack));
  Bound = addForm(Bound, Sink, isl_dim_out, Negate, Ctx);
  Bound = addForm(Bound, Source, isl_dim_in, !Negate, Ctx);
  return isl::manage(isl_map_add_constraint(Pairs.copy(), Bound));
}

isl::map OpenPairs::atMost(const Row &R, int64_t Bound) const {
  return bound(Pairs, R.at(Source), R.at(Sink), true, Bound);
}

isl::map OpenPairs::atLeast(const Row &R, int64_t Bound) const {
  return bound(Pairs, R.at(Source), R.at(Sink), false, -Bound);
}

isl::map OpenPairs::within(const Row &R, int64_t Width) const {
  return bound(atMost(R, Width - 1), R.at(Source), R.at(Sink), false,
               Width - 1);
}

Error OpenPairs::forbid(const Model &M, const isl::map &Some,
                        const Twine &Rule) const {
  return Violation::unlessEmpty(M, Source, Sink, Some, Rule);
}

Error OpenPairs::forbidBackwards(const Model &M, const Row &R,
                                 StringRef Owner) const {
  isl::map Backwards = atMost(R, -1);
  if (!Backwards.is_empty().is_false())
    return Error::success();
  return forbid(M, Backwards,
                "goes backwards in the " + Owner + " " + formatRow(M, R));
}

Error OpenPairs::forbidApart(const Model &M, const Row &R,
                             const Twine &Rule) const {
  if (Error E = forbid(M, atLeast(R, 1), Rule))
    return E;
  return forbid(M, atMost(R, -1), Rule);
}

OpenList isochron::openAll(ArrayRef<Dependence> Deps) {
  OpenList Open;
  DenseMap<std::pair<isl_map *, unsigned>, unsigned> Seen;
  for (auto [Position, D] : enumerate(Deps)) {
    auto [It, IsNew] =
        Seen.try_emplace({D.Relation.get(), D.IsReorderable}, Open.size());
    if (IsNew)
      Open.push_back({D.Source, D.Sink, D.IsReorderable, D.Relation});
    Open[It->second].Dependences.push_back(Position);
  }
  return Open;
}

void isochron::keepWithin(OpenList &Open, const Row &R, int64_t Width) {
  for (OpenPairs &P : Open)
    P.Pairs = P.within(R, Width);
  erase_if(Open,
           [](const OpenPairs &P) { return !P.Pairs.is_empty().is_false(); });
}

Expected<std::vector<OpenList>>
isochron::splitAmong(const Model &M, const OpenList &Open,
                     ArrayRef<ArrayRef<unsigned>> Parts) {
  std::vector<size_t> PartOf(M.Statements.size());
  for (auto [Position, Part] : enumerate(Parts))
    for (unsigned Which : Part)
      PartOf[Which] = Position;
  std::vector<OpenList> Lists(Parts.size());
  for (const OpenPairs &P : Open) {
    if (PartOf[P.Source] == PartOf[P.Sink])
      Lists[PartOf[P.Source]].push_back(P);
    else if (PartOf[P.Source] > PartOf[P.Sink] && !P.IsReorderable)
      if (Error E = P.forbid(M, P.Pairs, "goes backwards in a sequence"))
        return E;
  }
  return Lists;
}

Error isochron::checkPartition(ArrayRef<unsigned> Whole,
                               ArrayRef<ArrayRef<unsigned>> Parts) {
  std::vector<unsigned> All;
  for (ArrayRef<unsigned> Part : Parts)
    append_range(All, Part);
  sort(All);
  if (Whole != ArrayRef(All))
    return refuse("a node's children do not hold each of its statements once");
  return Error::success();
}

Error isochron::checkRoot(const Model &M, ArrayRef<unsigned> Statements) {
  if (!equal(Statements, seq<unsigned>(M.Statements.size())))
    return refuse("the root does not hold each statement once");
  return Error::success();
}

Error isochron::checkForms(const Model &M, ArrayRef<unsigned> Statements,
                           ArrayRef<Row> Rows) {
  for (const Row &R : Rows)
    for (unsigned Which : Statements) {
      const Statement &S = M.Statements[Which];
      auto Form = R.find(Which);
      if (Form == R.end() || Form->second.Iterators.size() > S.depth() ||
          Form->second.Parameters.size() > M.numParameters())
        return refuse("a row has no form that fits " + S.Name);
    }
  return Error::success();
}
