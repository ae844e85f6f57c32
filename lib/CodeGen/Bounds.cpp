#include "Bounds.h"
#include "isochron/Isl/Constraints.h"
#include "isochron/Model/Instances.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

isl::set isochron::simpleContext(const Model &M) {
  return plainHull(M.Context);
}

static isl::ast_build buildFor(const isl::set &Context, isl_space *Space) {
  return isl::manage(
      isl_ast_build_from_context(isl_set_align_params(Context.copy(), Space)));
}

isl::ast_expr isochron::toExpression(const isl::pw_aff &Function,
                                     const isl::set &Context) {
  isl::pw_aff Simple =
      isl::manage(isl_pw_aff_gist_params(Function.copy(), Context.copy()))
          .coalesce();
  if (isl_pw_aff_n_piece(Simple.get()) == 0)
    return isl::manage(
        isl_ast_expr_from_val(isl_val_zero(Context.ctx().get())));
  return buildFor(Context, Simple.get_space().release()).expr_from(Simple);
}

isl::ast_expr isochron::toCondition(const isl::set &Set,
                                    const isl::set &Context) {
  isl::ast_build Build = buildFor(Context, Set.get_space().release());
  isl_set *Aligned = isl_set_align_params(
      Set.copy(), isl_ast_build_get_schedule_space(Build.get()));
  return isl::manage(isl_ast_build_expr_from_set(Build.get(), Aligned));
}

static isl_multi_id *nameIterators(isl_space *Instances) {
  if (!Instances)
    return nullptr;
  isl_ctx *Ctx = isl_space_get_ctx(Instances);
  int Depth = isl_space_dim(Instances, isl_dim_set);
  isl_id_list *Names = isl_id_list_alloc(Ctx, Depth);
  for (int Dim = 0; Dim < Depth; ++Dim)
    Names = isl_id_list_add(
        Names, isl_id_alloc(Ctx, iteratorName(Dim).c_str(), nullptr));
  return isl_multi_id_from_id_list(Instances, Names);
}

isl::ast_expr isochron::inIterators(const isl::pw_aff &Function) {
  isl::pw_aff Bound = isl::manage(isl_pw_aff_bind_domain(
      Function.copy(),
      nameIterators(isl_pw_aff_get_domain_space(Function.get()))));
  return toExpression(Bound, isl::set::universe(Bound.get_space().params()));
}

isl::ast_expr isochron::holdsInIterators(const isl::set &Instances) {
  isl::set Bound = isl::manage(isl_set_bind(
      Instances.copy(), nameIterators(Instances.get_space().release())));
  return toCondition(Bound, isl::set::universe(Bound.get_space()));
}

/// The least and the greatest value of dimension \p Dim.
static std::pair<isl::pw_aff, isl::pw_aff> extremesOf(const isl::set &Set,
                                                      unsigned Dim) {
  int Dims = isl_set_dim(Set.get(), isl_dim_set);
  isl_set *Line =
      isl_set_project_out(Set.copy(), isl_dim_set, Dim + 1, Dims - Dim - 1);
  Line = isl_set_coalesce(
      isl_set_remove_divs(isl_set_project_out(Line, isl_dim_set, 0, Dim)));
  // Pieces with parameters of their own give exponentially many cases, which
  // isl sorts without counting operations.
  constexpr int MostFreePieces = 7;
  if (isl_set_n_basic_set(Line) > MostFreePieces) {
    isl::set Own = isl::manage(isl_set_drop_unused_params(isl_set_copy(Line)));
    if (isl_set_dim(Own.get(), isl_dim_param) > MostFreePieces) {
      isl_ctx_set_error(isl_set_get_ctx(Line), isl_error_quota);
      Line = isl_set_free(Line);
    }
  }
  isl::pw_aff Least = isl::manage(isl_set_dim_min(isl_set_copy(Line), 0));
  return {Least, isl::manage(isl_set_dim_max(Line, 0))};
}

Interval isochron::boundsOf(const isl::set &Set, unsigned Dim,
                            const isl::set &Context) {
  auto [Least, Greatest] = extremesOf(Set, Dim);
  return {toExpression(Least, Context), toExpression(Greatest, Context)};
}

WorkEstimate isochron::estimateWork(const Model &M,
                                    ArrayRef<unsigned> Statements,
                                    ArrayRef<double> Cycles,
                                    function_ref<isl::set(unsigned)> DomainOf) {
  constexpr unsigned MostTerms = 3;
  SmallVector<std::pair<double, unsigned>> Heaviest;
  for (unsigned S : Statements)
    Heaviest.emplace_back(guessInstances(M.Statements[S]) * Cycles[S], S);
  sort(Heaviest, std::greater<>());
  isl::set Context = simpleContext(M);
  WorkEstimate Work;
  SmallVector<isl::set, MostTerms> Domains;
  for (unsigned S : make_second_range(Heaviest)) {
    isl::set Domain =
        isl::manage(isl_set_reset_tuple_id(DomainOf(S).release()));
    const auto *Same = find_if(Domains, [&](const isl::set &Other) {
      return isl_set_plain_is_equal(Other.get(), Domain.get()) == isl_bool_true;
    });
    if (Same != Domains.end()) {
      WorkEstimate::Term &Term = Work.Terms[Same - Domains.begin()];
      Term.Statements.push_back(S);
      Term.CyclesPerInstance += Cycles[S];
      continue;
    }
    if (Domains.size() == MostTerms)
      continue;
    Domains.push_back(Domain);
    Work.Terms.push_back({{S}, Cycles[S]});
    for (unsigned Dim = 0; Dim < M.Statements[S].depth(); ++Dim) {
      isl::pw_aff Longest =
          isl::manage(isl_set_dim_max(isl_set_coalesce(isl_set_remove_divs(
                                          findSpans(Domain, Dim).release())),
                                      0));
      Work.Terms.back().Lengths.push_back(
          toExpression(Longest.add_constant(1), Context));
    }
  }
  return Work;
}
