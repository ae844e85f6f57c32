#include "isochron/Model/Schedule.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;

AffineForm AffineForm::iterator(unsigned Which, unsigned Depth) {
  AffineForm Form;
  Form.Iterators.resize(Depth);
  Form.Iterators[Which] = 1;
  return Form;
}

isl::aff AffineForm::on(const Statement &S) const {
  isl_ctx *Ctx = S.Domain.ctx().get();
  isl_aff *Aff = isl_aff_val_on_domain(
      isl_local_space_from_space(S.Domain.get_space().release()),
      isl_val_int_from_si(Ctx, Constant));
  auto Set = [&](isl_dim_type Type, llvm::ArrayRef<int64_t> Coefficients) {
    for (auto [Position, Value] : llvm::enumerate(Coefficients))
      if (Value != 0)
        Aff = isl_aff_set_coefficient_val(Aff, Type, static_cast<int>(Position),
                                          isl_val_int_from_si(Ctx, Value));
  };
  Set(isl_dim_in, Iterators);
  Set(isl_dim_param, Parameters);
  return isl::manage(Aff);
}

isl::set isochron::pointsIn(const Model &M, llvm::ArrayRef<unsigned> Statements,
                            llvm::ArrayRef<Row> Rows) {
  isl::set Points;
  for (unsigned S : Statements) {
    isl::set Own = M.Statements[S].Domain.apply(applyRows(M, S, Rows).as_map());
    Points = S == Statements.front() ? Own : Points.unite(Own);
  }
  return Points;
}

isl::multi_aff isochron::applyRows(const Model &M, unsigned Which,
                                   llvm::ArrayRef<Row> Rows) {
  const Statement &S = M.Statements[Which];
  isl_multi_aff *Result = isl_multi_aff_zero(
      isl_space_add_dims(isl_space_from_domain(S.Domain.get_space().release()),
                         isl_dim_out, Rows.size()));
  for (auto [Position, R] : llvm::enumerate(Rows))
    Result = isl_multi_aff_set_aff(Result, static_cast<int>(Position),
                                   R.at(Which).on(S).release());
  return isl::manage(Result);
}
